import { expect, test } from '@jest/globals';
import type { Command } from 'commander';
import type { Root } from 'mdast';
import { createProgram } from '../../src/cli/main.js';
import { lineOf, nodesOf, PAGES, parse, readPage } from './markdown.js';

const program = createProgram();

const subcommand = (parent: Command, name?: string) =>
  parent.commands.find((it) => [it.name(), ...it.aliases()].includes(name!));

/** With those of its subcommands, since `intake --label` reaches the default one. */
const flagsOf = (command: Command): (string | undefined)[] => [
  ...command.options.flatMap(({ long, short }) => [long, short]),
  ...command.commands.flatMap(flagsOf),
];

/** `quintet` where a shell, or a sentence of the CLI's, starts a command; and what follows it. */
const CALL = /(?:^|[$&|;(:`]|\bnpx|\s--|\s\s)\s*quintet +([^\n#|&;)`]*)/gm;

/** What is wrong with the words after `quintet`. */
function faultsOf(call: string): string[] {
  const words = call
    .replace(/"[^"]*"|'[^']*'/g, 'TEXT')
    .split(/[\s[\],]+/)
    .filter(Boolean);
  let command = program;
  while (subcommand(command, words[0])) command = subcommand(command, words.shift())!;
  const [next = ''] = words;
  if (command.commands.length > 0 && /^[a-z]/.test(next)) return [`no command ${next}`];
  const own = command === program ? ['--version', '-V'] : flagsOf(command);
  const known = ['--help', '-h', ...own];
  return words
    .flatMap((word) => /^--?[a-z][a-z-]*/.exec(word) ?? [])
    .filter((flag) => !known.includes(flag))
    .map((flag) => `${command.name()} has no ${flag}`);
}

function faultsIn(tree: Root): string[] {
  return nodesOf(tree, 'code', 'inlineCode').flatMap((node) => {
    const text = node.value.replaceAll('\\\n', ' ');
    const calls = [...text.matchAll(CALL)].map(([, call]) => call!);
    // Prose often leaves the program's name out, as in `run --quick`. Compose has `up` and `down` too.
    const isBare = subcommand(program, text.split(' ')[0]) && !/^(up|down) /.test(text);
    if (node.type === 'inlineCode' && isBare) calls.push(text);
    return calls.flatMap(faultsOf).map((fault) => `${lineOf(node)}: ${fault}`);
  });
}

test('every command and flag in the docs exists', () => {
  const faults = PAGES.flatMap((page) => faultsIn(readPage(page)).map((it) => `${page}:${it}`));
  expect(faults).toEqual([]);
});

test("every flag that the way in names by itself is some command's", () => {
  const known = ['--help', ...flagsOf(program)];
  // The reference also names the flags of git, test runners and agents.
  const pages = PAGES.filter((page) => /^README|^docs\/(guides|tutorial|troubleshoot)/.test(page));
  const named = pages
    .flatMap((page) => nodesOf(readPage(page), 'inlineCode'))
    .flatMap(({ value }) => /^--[a-z-]+/.exec(value) ?? []);
  expect(named).toContain('--quick');
  expect(named.filter((flag) => !known.includes(flag))).toEqual([]);
});

test.each([
  ['`quintet run "a --b" --quick | tee --append log`', []],
  ['`quintet launch`', ['1: no command launch']],
  ['`quintet intake lisst`', ['1: no command lisst']],
  ['`land --quick`', ['1: land has no --quick']],
  ['```sh\ncd a && npx quintet verify \\\n  --fast=1\n```', ['1: verify has no --fast']],
  ['```yaml\n- run: quintet verify --fast\n```', ['1: verify has no --fast']],
])('%j has the faults %j', (markdown, faults) => {
  expect(faultsIn(parse(markdown))).toEqual(faults);
});
