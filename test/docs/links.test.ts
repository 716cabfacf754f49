import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { Root } from 'mdast';
import { lineOf, nodesOf, PAGES, parse, readPage, ROOT, textOf } from './markdown.js';

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: Root): string[] {
  const slugs = nodesOf(page, 'heading').map((heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function linksOf(page: string, tree = readPage(page)) {
  return nodesOf(tree, 'link', 'image', 'definition')
    .filter(({ url }) => !URL.canParse(url))
    .map((link) => {
      const [file, anchor] = decodeURIComponent(link.url).split('#');
      const target = file ? path.join(path.dirname(page), file) : page;
      return { target, anchor, place: `${page}:${lineOf(link)} ${link.url}` };
    });
}

function brokenLinks(page: string, tree = readPage(page)): string[] {
  const resolves = ({ target, anchor }: { target: string; anchor?: string }) =>
    existsSync(path.join(ROOT, target)) &&
    (!anchor || !target.endsWith('.md') || anchorsOf(readPage(target)).includes(anchor));
  return linksOf(page, tree)
    .filter((link) => !resolves(link))
    .map(({ place }) => place);
}

test('every relative link and anchor resolves', () => {
  expect(PAGES).toContain('README.md');
  expect(PAGES.flatMap((page) => brokenLinks(page))).toEqual([]);
});

test('links lead from the README to every page of the manual', () => {
  const reached = new Set(['README.md']);
  for (const page of reached) {
    for (const { target } of linksOf(page)) if (PAGES.includes(target)) reached.add(target);
  }
  expect(PAGES.filter((page) => page.startsWith('docs/') && !reached.has(page))).toEqual([]);
});

test('a missing file or heading is found', () => {
  const page = '[a](../README.md#limits) [b](../README.md#nope)\n![c](no.png) [d](https://a.test)';
  expect(brokenLinks('docs/a.md', parse(page))).toEqual([
    'docs/a.md:1 ../README.md#nope',
    'docs/a.md:2 no.png',
  ]);
  expect(anchorsOf(parse('# `gc`, and more\n## Keys\n## Keys'))).toEqual([
    'gc-and-more',
    'keys',
    'keys-1',
  ]);
});
