import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { pack, unpack } from '../../src/domain/run/input-parts.js';

function store() {
  const parts: string[] = [];
  const name = (json: string) =>
    `${parts.includes(json) ? parts.indexOf(json) : parts.push(json) - 1}`;
  return { parts, name, load: (part: string) => parts[Number(part)]! };
}

test('whatever is packed comes back as JSON would bring it', () => {
  const long = fc.string({ unit: 'binary', minLength: 1 }).map((text) => text.repeat(700));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(long, fc.jsonValue({ maxDepth: 1 }), fc.constant(undefined)),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.dictionary(fc.string(), tie('value'), { maxKeys: 4 }),
    ),
  }));
  fc.assert(
    fc.property(value, (input) => {
      const { name, load } = store();
      const sent = JSON.parse(JSON.stringify(pack({ input }, name)));
      expect(JSON.stringify(unpack(sent, load))).toBe(JSON.stringify({ input }));
    }),
  );
});

test('a list that has grown costs its new entry, and not the old ones', () => {
  const { parts, name } = store();
  const messages = Array.from({ length: 13 }, (_, index) => `${index}`.padEnd(16_000, '語'));
  pack({ messages: messages.slice(0, -1) }, name);
  const before = parts.length;
  const packed = pack({ messages }, name);
  expect(JSON.stringify([packed, parts.slice(before)]).length).toBeLessThan(17_000);
});
