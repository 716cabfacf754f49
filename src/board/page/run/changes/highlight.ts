import { common, createLowlight } from 'lowlight';
import type { Line } from './patch.js';

export interface Token {
  text: string;
  class?: string;
}

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** Longer lines are generated, and can make a grammar crawl. */
const LONGEST_LINE = 1000;

function tokensIn(node: Node, inherited?: string): Token[] {
  if (node.type === 'text') return [{ text: node.value, class: inherited }];
  if (node.type !== 'element') return [];
  const [own] = node.properties.className as string[];
  return node.children.flatMap((child) => tokensIn(child, own));
}

/** Lines are coloured together, because a string or a comment may span several. */
function colour(language: string, lines: Line[]): [Line, Token[]][] {
  const { children } = lowlight.highlight(language, lines.map(({ text }) => text).join('\n'));
  const rows: Token[][] = [[]];
  for (const token of children.flatMap((node) => tokensIn(node))) {
    for (const [index, text] of token.text.split('\n').entries()) {
      if (index > 0) rows.push([]);
      rows.at(-1)?.push({ ...token, text });
    }
  }
  return lines.map((line, index) => [line, rows[index] ?? []]);
}

/** The tokens of a hunk's lines. It is empty for a language that is not known. */
export function highlight(path: string, hunk: Line[]): Map<Line, Token[]> {
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  if (!lowlight.registered(language) || hunk.some(({ text }) => text.length > LONGEST_LINE)) {
    return new Map();
  }
  const side = (name: 'before' | 'after') =>
    colour(
      language,
      hunk.filter((line) => line[name] !== undefined),
    );
  return new Map([...side('before'), ...side('after')]);
}
