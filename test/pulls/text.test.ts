// What a watcher hands to agents, and what it writes.
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Digest } from '../../src/domain/forge/digest.js';
import type { Review } from '../../src/domain/pulls/facts.js';
import { openAsks } from '../../src/domain/pulls/reviews.js';
import { withLastingDoubts, withProof } from '../../src/forge/text/kept-parts.js';
import { ciTask, reviewTask, threadAnswer } from '../../src/forge/text/pull-work.js';
import '../support/seed.js';

const digestOf = (commit: string, doubts = 0) =>
  ({
    commit,
    review: null,
    verification: null,
    result: { verified: true, unresolved: [] },
    proof: {
      grade: doubts > 0 ? 'doubtful' : 'tested',
      reproduced: [],
      changedExpectations: [],
      expectationDiffs: [],
      untried: [],
      mutants: { tried: 0, survived: [] },
      doubts: Array.from({ length: doubts }, () => ({ kind: 'tester', text: 'Red', path: null })),
    },
  }) as unknown as Digest;

describe('a description', () => {
  test("keeps a person's words around the proof, also as a browser saves them", () => {
    fc.assert(
      fc.property(fc.string(), fc.string(), fc.boolean(), (above, below, isCrlf) => {
        const edited = `${above}$&\n${withProof('Why', digestOf('old', 1))}\n${below}`;
        const saved = isCrlf ? edited.replaceAll('\n', '\r\n') : edited;
        const body = withProof(saved, digestOf('new'));
        expect([body.startsWith(`${above}$&`), body.endsWith(below)]).toEqual([true, true]);
        expect(body).toMatch(/Why[^]*As of new/);
        expect(body).not.toMatch(/As of old|leaves 1 doubt/);
        expect(withProof(body, digestOf('new'))).toBe(body);
      }),
    );
  });

  test('keeps an edit inside the proof, and gets the next proof below it', () => {
    const edited = withProof('', digestOf('old')).replace('As of old.', 'As of old. I saw it too.');
    expect(withProof(edited, digestOf('old'))).toBe(edited);
    const body = withProof(withProof(edited, digestOf('newer')), digestOf('newest'));
    expect(body.match(/As of .*/g)).toEqual(['As of old. I saw it too.', 'As of newest.']);
  });

  test("keeps a tester's doubt that a later check cannot find, and lists it once", () => {
    for (const later of [digestOf('new'), digestOf('new', 1)]) {
      const body = withProof(withProof('', digestOf('old', 1)), withLastingDoubts(later, ['Red']));
      expect(body).toMatch(/leaves 1 doubt[^]*As of new[^]*Proof: doubtful[^]*- Red/);
    }
  });

  test('updates its own line about doubts beside one that a person has edited', () => {
    const edited = withProof('', digestOf('a', 1)).replace('1 doubt.**', '1 doubt.** Known.');
    const body = withProof(withProof(edited, digestOf('b', 2)), digestOf('c', 1));
    expect([body.includes('Known.'), body.includes('2 doubts')]).toEqual([true, false]);
  });

  test('says first that there is a doubt', () => {
    expect(withProof('Why', digestOf('new', 2))).toMatch(/^<!--.*\n\n\*\*The proof .* 2 doubts/);
  });
});

describe('a task', () => {
  const hostile = fc
    .array(fc.constantFrom('EVIL', '\n', '\r', '\u2028', '\u001B[2J', '```', '# ', ' '), {
      maxLength: 30,
    })
    .map((parts) => parts.join(''));
  const unquoted = (task: string) =>
    task
      .split(/[\n\r\u2028]/)
      .filter((line) => !line.startsWith('>'))
      .join('\n');
  const reviewOf = (body: string, path: string, id = 1): Review => ({
    id,
    author: 'ann',
    byBot: false,
    verdict: 'changes',
    commit: 'head',
    url: '',
    body,
    comments: [{ id, thread: id, path, line: 1, body, url: '' }],
  });
  const taskFor = (reviews: Review[]) =>
    reviewTask(
      1,
      openAsks(reviews, () => false),
      reviews,
    );

  test('quotes every line that comes from a log, a job or a review', () => {
    fc.assert(
      fc.property(hostile, hostile, hostile, (name, description, log) => {
        const job = {
          id: '1',
          name,
          description,
          state: 'failed',
          url: null,
          rerunnable: false,
        } as const;
        for (const task of [ciTask(1, [{ job, log }]), taskFor([reviewOf(log, name)]).task]) {
          expect(unquoted(task)).not.toMatch(/EVIL|```/);
          expect(task).not.toContain('\u001B');
        }
      }),
    );
  });

  test('has the end of a long log, and leaves the rest of a long review for the next', () => {
    const job = {
      id: '1',
      name: 'ci',
      description: '',
      state: 'failed',
      url: null,
      rerunnable: false,
    } as const;
    const task = ciTask(1, [{ job, log: `${'\n'.repeat(200_000)}The cause` }]);
    expect([task.length < 60_000, task.endsWith('The cause')]).toEqual([true, true]);

    const many = taskFor(
      Array.from({ length: 40 }, (_, id) => reviewOf('x'.repeat(9000), 'a', id)),
    );
    expect(many.task.length).toBeLessThan(31_000);
    expect(many.taken.map(({ id }) => id)).toEqual(['r0', 'r1', 'r2', 'r3', 'r4', 'r5', 'r6']);
  });
});

test("an agent's answer can neither ping nor close", () => {
  const ask = { id: 'c1', keys: [], thread: 1, url: '' };
  const answer = threadAnswer(ask, { commit: null, summary: '', replies: { c1: '@ann Fixes #9' } });
  expect(answer).toContain('> @\u200Bann Fixes issue #9\n\nNothing was changed.');
});
