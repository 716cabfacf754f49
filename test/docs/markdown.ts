// Reads the project's Markdown, for the tests that hold the manual to the product.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { globSync } from 'tinyglobby';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Every Markdown file, by its path from the root. */
export const PAGES = globSync('**/*.md', { cwd: ROOT, ignore: ['**/node_modules', 'dist'] }).sort();

export function parse(markdown: string): Root {
  return fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
}

const parsed = new Map<string, Root>();

export function readPage(page: string): Root {
  if (!parsed.has(page)) parsed.set(page, parse(readFileSync(path.join(ROOT, page), 'utf8')));
  return parsed.get(page)!;
}

/** The nodes of these types, in the order of the page. */
export function nodesOf<Type extends Nodes['type']>(node: Nodes, ...types: Type[]) {
  const below: Nodes[] =
    'children' in node ? node.children.flatMap((child) => nodesOf(child, ...types)) : [];
  const found = types.includes(node.type as Type) ? [node, ...below] : below;
  return found as Extract<Nodes, { type: Type }>[];
}

export function textOf(node: Nodes): string {
  return nodesOf(node, 'text', 'inlineCode')
    .map(({ value }) => value)
    .join('');
}

export const lineOf = (node: Nodes) => node.position!.start.line;
