// A small file can cost a YAML parser minutes or gigabytes. These checks come before that cost.
import { isAlias, isCollection, isNode, isPair, isScalar, Lexer, Parser } from 'yaml';

const MOST_LEVELS = 64;
/** Checking that a map's keys differ takes the square of their number. */
const MOST_ENTRIES = 2000;
const MOST_TOKENS = 200_000;
const MOST_EXPANDED_CHARS = 4_000_000;
/** Each alias is looked up among all the others, so even one of nothing has a price. */
const ALIAS_CHARS = 1000;
/** Even an empty value is built and validated. */
const VALUE_CHARS = 80;

/** Reads a token at a time, and stops at the first that is too much. */
export function shapeProblem(text: string): string | undefined {
  const parser = new Parser();
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    const open = parser.stack.at(-1);
    if (parser.stack.length > MOST_LEVELS) return `it is nested over ${MOST_LEVELS} levels deep`;
    if (open && 'items' in open && open.items.length > MOST_ENTRIES) {
      return `a list or map in it has over ${MOST_ENTRIES} entries`;
    }
    if (++tokens > MOST_TOKENS) return `it has over ${MOST_TOKENS} words and marks`;
  }
  return undefined;
}

/** The parser's own count of aliases lets through those of empty lists, and refuses a much used anchor. */
export function aliasProblem(root: unknown): string | undefined {
  const anchors = new Map<string, number>();
  function sizeOf(node: unknown): number {
    if (isAlias(node)) return ALIAS_CHARS + (anchors.get(node.source) ?? 0);
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isNode(node)) return 0;
    // Until its end, an alias of it is inside it.
    if (node.anchor) anchors.set(node.anchor, Infinity);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const own = VALUE_CHARS + (isScalar(node) ? String(node.source).length : 0);
    const size = items.reduce<number>((sum, item) => sum + sizeOf(item), own);
    if (node.anchor) anchors.set(node.anchor, size);
    return size;
  }
  return sizeOf(root) > MOST_EXPANDED_CHARS
    ? 'it holds too much, counting what its aliases (*name) stand for'
    : undefined;
}
