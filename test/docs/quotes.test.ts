// What the manual quotes from elsewhere is still there.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { globSync } from 'tinyglobby';
import { nodesOf, readPage, ROOT, textOf } from './markdown.js';

const read = (file: string) => readFileSync(path.join(ROOT, file), 'utf8');

const SOURCES = globSync(['src/**/*.ts', 'demo/*.js'], { cwd: ROOT }).map((file) =>
  read(file).replace(/^\s*(\/\/|\/?\*).*/gm, ''),
);

/** Whether one file, less its comments, has every part that lies between the message's gaps. */
function isInSource(message: string): boolean {
  const parts = message.split('...').map((part) => part.trim());
  return SOURCES.some((source) => parts.every((part) => source.includes(part)));
}

test('the source has each message that the troubleshooting page explains', () => {
  const messages = nodesOf(readPage('docs/troubleshooting.md'), 'heading')
    .filter(({ depth }) => depth === 3)
    .map(textOf);
  expect(messages).toContain('This clone is shallow');
  expect(messages.filter((message) => !isInSource(message))).toEqual([]);
  expect(isInSource('This clone ... is bottomless')).toBe(false);
});

const numbersIn = (text: string) => text.match(/\d+(?:[.,]\d+)*%?/g) ?? [];

test("the README's figures are those of the page of figures", () => {
  const { children } = readPage('README.md');
  const section = children.slice(children.findIndex((node) => textOf(node) === 'Figures'));
  const table = section.find(({ type }) => type === 'table')!;
  const quoted = nodesOf(table, 'tableCell').flatMap((cell) => numbersIn(textOf(cell)));
  const measured = new Set(numbersIn(read('docs/figures.md')));
  expect(quoted).not.toEqual([]);
  expect(quoted.filter((number) => !measured.has(number))).toEqual([]);
});
