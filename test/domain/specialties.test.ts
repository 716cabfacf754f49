import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { MOST_SEATS } from '../../src/domain/team/panel.js';
import { reviewAssignments, specialtiesIn } from '../../src/domain/team/specialties.js';
import { seatingOf } from '../../src/request/spec-parts/seating.js';

test.each([
  ['security, accessibility and failure paths', ['security', 'accessibility', 'failure paths']],
  ['Review this for Security, SQL injection, and naming.', ['Security', 'SQL injection', 'naming']],
  ['Focus on performance & memory use', ['performance', 'memory use']],
  ['Look at:\r\n- privacy\r\n- drag-and-drop\r\n- Privacy', ['privacy', 'drag-and-drop']],
  ['security', ['security']],
  ['Add retries and timeouts', []],
  ['Add tests and docs', []],
  ['The fix for login', []],
  ['Security, since the new parser reads what strangers upload', []],
  ['main..topic', []],
])('%j lists %j', (request, specialties) => {
  expect(specialtiesIn(request)).toEqual(specialties);
});

test('every seat has work, and whatever was asked for has one seat', () => {
  const names = fc.uniqueArray(
    fc.constantFrom('security', 'tests', 'design', ...'A B C D E F G H I J'.split(' ')),
  );
  fc.assert(
    fc.property(fc.integer({ min: 1, max: MOST_SEATS }), names, (size, asked) => {
      const seats = reviewAssignments(size, asked);
      const dealt = seats.flatMap(({ title }) => title.replace('Review for ', '').split(', '));
      expect(seats.filter(({ brief }) => brief)).toHaveLength(size);
      expect(dealt.filter((each) => asked.includes(each)).sort()).toEqual(asked.toSorted());
      expect(dealt.includes('correctness')).toBe(size > asked.length);
    }),
  );
});

test('a review has a seat for each specialty, and at least three', () => {
  const sizeFor = (focus: string) => seatingOf({ template: 'review', focus }, '').size;
  expect(['a', 'a, b, c, d', 'a,b,c,d,e,f,g,h,i,j'].map(sizeFor)).toEqual([3, 4, 8]);
  expect(() => sizeFor(' , ')).toThrow('--focus takes a list');
  expect(() => seatingOf({ template: 'debug', focus: 'a' }, '')).toThrow('is for a review');
});
