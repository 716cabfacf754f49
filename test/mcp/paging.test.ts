import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { itemsOf, pageOf } from '../../src/mcp/paging.js';

const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', '\n', 'é', '😀'), size: 'medium' }));

test('pages are bounded, split no character, and join into the whole', async () => {
  const property = fc.asyncProperty(chunks, fc.integer({ min: 2, max: 60 }), async (all, size) => {
    const pages: string[] = [];
    for (let offset: number | null = 0; offset !== null;) {
      const { text, next } = await pageOf(all, offset, size);
      expect(text.length).toBeLessThanOrEqual(size);
      expect(Buffer.from(text).toString()).toBe(text);
      pages.push(text);
      offset = next;
    }
    expect(pages.join('')).toBe(all.join(''));
  });
  await fc.assert(property);
});

test('a page of an endless text ends, after a whole line', async () => {
  function* endless() {
    for (;;) yield 'line\n';
  }
  expect(await pageOf(endless(), 5, 12)).toEqual({ text: 'line\nline\n', next: 15 });
});

test('an offset past the end is refused', async () => {
  await expect(pageOf(['abc'], 4)).rejects.toThrow('past the end, at 3');
});

test('pages of items hold each once, and are over the size only with a single item', () => {
  const property = fc.property(fc.array(fc.string()), fc.nat(40), (all, size) => {
    const seen: string[] = [];
    for (let offset: number | null = 0; offset !== null;) {
      const { items, nextOffset }: ReturnType<typeof itemsOf<string>> = itemsOf(all, offset, size);
      expect(items.length <= 1 || JSON.stringify(items).length <= size + 1).toBe(true);
      seen.push(...items);
      offset = nextOffset;
    }
    expect(seen).toEqual(all);
  });
  fc.assert(property);
});
