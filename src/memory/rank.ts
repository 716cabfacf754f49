import { createRequire } from 'node:module';
import type MiniSearch from 'minisearch';

// These scripts put no space between words, so they are compared by pairs of characters.
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}`;
const RUN = new RegExp(
  String.raw`((?:(?!\p{P})[${UNSPACED}])+)|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`,
  'gu',
);

// In a few short entries these are rare enough to look like a match.
const FILLER = new Set(
  'a an and are as at be by do for from i if in is it not of on or that the this to we when with you'.split(
    ' ',
  ),
);

function termsOf(text: string): string[] {
  const spaced = text.normalize('NFKC').replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return [...spaced.toLowerCase().matchAll(RUN)].flatMap(([word, unspaced]) => {
    if (!unspaced) return FILLER.has(word) ? [] : word.replace(/(?<=..[^s])s$/, '');
    const signs = Array.from(unspaced);
    return signs.length === 1 ? signs : signs.slice(1).map((sign, index) => signs[index] + sign);
  });
}

/** All of `texts`: those that match the query first, best first, then the rest as they came. */
export function rank(texts: string[], query: string): string[] {
  if (texts.length < 2) return texts;
  const Search = createRequire(import.meta.url)('minisearch') as typeof MiniSearch;
  const index = new Search({ fields: ['text'], tokenize: termsOf });
  index.addAll(texts.map((text, id) => ({ id, text })));

  // A task may be a megabyte long. Only its terms that some entry has are looked up, once each.
  const known = new Set(texts.flatMap(termsOf));
  const terms = [...new Set(termsOf(query))].filter((term) => known.has(term));
  const hits = index.search(terms.join(' '), { tokenize: (joined) => joined.split(' ') });
  const scores = new Map(hits.map(({ id, score }) => [texts[id as number], score]));
  return texts.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
}
