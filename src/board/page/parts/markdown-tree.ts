// A report is Markdown around what agents wrote, which is full of paths, globs and patterns.
import type { Nodes, Parent, Root, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { isCheapToParse, MOST_DEPTH } from './markdown-limits.js';

/** A backslash and an ampersand stand for themselves. */
const AS_WRITTEN = { disable: { null: ['characterEscape', 'characterReference'] } };

const childrenOf = (node: Nodes) => ('children' in node ? node.children : []);

const deeperThan = (depth: number, node: Nodes): boolean =>
  depth < 0 || childrenOf(node).some((child) => deeperThan(depth - 1, child));

/** Only stars around whole words are emphasis: not those of `a*b*c` or `*.ts`, nor `__init__`. */
function withoutFalseEmphasis(node: RootContent, source: string): RootContent[] {
  if (!('children' in node)) return [node];
  const children = node.children.flatMap((child) => withoutFalseEmphasis(child, source));
  const [start = 0, end = 0] = [node.position?.start.offset, node.position?.end.offset];
  const isMeant =
    /^\*+[^*./_]/.test(source.slice(start, end)) &&
    !/[^\s("*]/.test(source.charAt(start - 1)) &&
    !/^(?:[^\s.,:;!?)"*]|\.\w)/.test(source.slice(end, end + 2));
  if ((node.type !== 'emphasis' && node.type !== 'strong') || isMeant) {
    (node as Parent).children = children;
    return [node];
  }
  const marks = {
    type: 'text',
    value: source.slice(start, start + (node.type === 'strong' ? 2 : 1)),
  } as const;
  return [marks, ...children, marks];
}

/** Null for a text that is better shown plain. */
export function markdownTree(source: string): Root | null {
  if (!isCheapToParse(source)) return null;
  const tree = fromMarkdown(source, {
    extensions: [gfm({ singleTilde: false }), AS_WRITTEN],
    mdastExtensions: [gfmFromMarkdown()],
  });
  if (deeperThan(MOST_DEPTH, tree)) return null;
  return { ...tree, children: tree.children.flatMap((node) => withoutFalseEmphasis(node, source)) };
}
