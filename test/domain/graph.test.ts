import path from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { covers, overlap } from '../../src/domain/team/globs.js';
import { graphProblems } from '../../src/domain/team/graph.js';
import { subIssueSchema } from '../../src/domain/handoffs/handoffs.js';
import { readGraph } from '../../src/request/files/graph-file.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

const joined = (names: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength }).map((parts) => parts.join('/'));
const globs = joined(['a', 'b', 'ab', '*', 'a*', '*b', '?', '**', '{a,ab}*'], 3).filter((glob) =>
  /[*?]/.test(glob),
);
const NAMES = ['a', 'b', 'ab'];
const longer = (paths: string[]) => paths.flatMap((each) => NAMES.map((name) => `${each}/${name}`));
const PATHS = [NAMES, longer(NAMES), longer(longer(NAMES)), longer(longer(longer(NAMES)))].flat();

test('a glob covers what picomatch says it does', () => {
  // Libraries differ on whether `a*/**` covers the file `a` itself.
  const agreed = globs.filter((glob) => !glob.endsWith('/**'));
  fc.assert(
    fc.property(agreed, (glob) => {
      expect(PATHS.filter((file) => covers(glob, file))).toEqual(
        PATHS.filter((file) => picomatch.isMatch(file, glob)),
      );
    }),
  );
});

test('globs overlap exactly when some path is under both', () => {
  fc.assert(
    fc.property(globs, globs, (a, b) => {
      expect(overlap(a, b)).toBe(PATHS.some((file) => covers(a, file) && covers(b, file)));
    }),
  );
});

test.each([
  ['db', 'db/**', true],
  ['./db/', 'db/x.sql', true],
  ['db', 'db2/**', false],
  ['README.md', '**/*.ts', false],
  ['src/**/*.ts', 'src/**/*.css', false],
  ['app/[id]/**', 'app/i/**', false],
])('%s and %s overlap: %s', (a, b, expected) => {
  expect([overlap(a, b), overlap(b, a)]).toEqual([expected, expected]);
});

const graphOf = (...nodes: object[]) =>
  nodes.map((node) => subIssueSchema.parse({ title: 't', ...node }));

test('a chain may share files whatever its order, until an edge closes a cycle', () => {
  fc.assert(
    fc.property(
      fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 }),
      fc.option(fc.nat(4)),
      (order, back) => {
        const after = (index: number) =>
          index > 0 ? [`k${index - 1}`] : back === null ? [] : [`k${back}`];
        const problems = graphProblems(
          graphOf(
            ...order.map((index) => ({ key: `k${index}`, owns: ['**'], after: after(index) })),
          ),
        );
        expect(problems.map((problem) => problem.includes('cycle'))).toEqual(
          back === null ? [] : [true],
        );
      },
    ),
  );
});

const read = (text: string) =>
  readGraph(path.join(writeFiles(scratchDir(), { graph: text }), 'graph'));

test('a graph file may be saved on Windows, with numbers for keys and empty lists', async () => {
  const plan = await read(
    '\uFEFFtitle: 2.0\r\nsubIssues:\r\n  - { key: 1, title: One }\r\n  - key: 2\r\n    title: Two\r\n    owns:\r\n    after: [1]\r\n',
  );
  expect(plan).toMatchObject({
    description: '2.0',
    subIssues: [{ key: '1' }, { key: '2', owns: [], after: ['1'] }],
  });
});

test.each([
  ['{ key: a, title: t }, { key: A, title: t }', /key A is used twice/],
  ['{ key: a, title: t, after: [z] }', /a comes after z/],
  [
    '{ key: a, title: t, owns: ["src/**"] }, { key: b, title: t, owns: ["**/*.ts"] }',
    /a \(src\/\*\*\) and b \(\*\*\/\*\.ts\)/,
  ],
  ['{ key: a, title: t, owns: ["../x"] }', /inside the repository/],
  ['{ key: a.b, title: t }', /subIssues\[0\].key/],
  ['{ key: a, title: t, needs: [b] }', /"needs"/],
  [Array.from({ length: 201 }, (_, index) => `{ key: k${index}, title: t }`).join(), /200/],
])('a bad graph file is refused with what is at fault: %#', async (subIssues, message) => {
  await expect(read(`title: t\nsubIssues: [${subIssues}]`)).rejects.toThrow(message);
});
