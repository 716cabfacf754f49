// Cuts text of any size into pages that a client will pass on to its model whole.
import { InputError } from '../domain/errors.js';

export const PAGE_CHARS = 20_000;

export type Chunks = Iterable<string> | AsyncIterable<string>;

export interface Page {
  text: string;
  /** Where the next page starts, or null on the last. */
  next: number | null;
}

/** After the last whole line if that fills half a page, and never inside a character. */
function endOf(text: string, size: number): number {
  const line = text.lastIndexOf('\n', size - 1) + 1;
  if (line > size / 2) return line;
  return (text.codePointAt(size - 1) ?? 0) > 0xffff ? size - 1 : size;
}

/** Reads no further than the page's end, and holds nothing from before its start. */
export async function pageOf(chunks: Chunks, offset: number, size = PAGE_CHARS): Promise<Page> {
  let [passed, text] = [0, ''];
  for await (const chunk of chunks) {
    text += chunk.slice(Math.max(offset - passed, 0));
    passed += chunk.length;
    if (text.length <= size) continue;
    const end = endOf(text, size);
    return { text: text.slice(0, end), next: offset + end };
  }
  if (offset <= passed) return { text, next: null };
  throw new InputError(
    `The offset ${offset} is past the end, at ${passed}.`,
    'Start again from 0.',
  );
}

/** The items from `offset` on that fit in a page as JSON, and at least one. */
export function itemsOf<Item>(all: Item[], offset: number, size = PAGE_CHARS) {
  const items: Item[] = [];
  let used = 0;
  for (const item of all.slice(offset)) {
    used += JSON.stringify(item).length + 1;
    if (used > size && items.length > 0) break;
    items.push(item);
  }
  const next = offset + items.length;
  return { items, total: all.length, nextOffset: next < all.length ? next : null };
}
