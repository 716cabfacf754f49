// A check that is red at the base must neither hide a new fault nor block a sound change.
import { expect, test } from '@jest/globals';
import { MOST_PROBLEMS, problemReader } from '../../src/checks/reports/problems.js';
import { writeFiles } from '../support/scratch.js';
import {
  checkout,
  describeWith,
  manifest,
  nodeCheckout,
  pinnedCheck,
  run,
  verdictOn,
} from './support.js';

type Files = Record<string, string>;

const shape = (scripts: Files) =>
  pinnedCheck(checkout({ 'package.json': manifest(scripts) }), 'npm run test').pinned;

function problemsIn(output: string) {
  const reader = problemReader('/repo');
  for (const chunk of output.match(/[^]{1,7}/g) ?? []) reader.push(chunk);
  return reader.end()?.map(({ id, line }) => `${line} ${id}`);
}

test.each<[Files, string | undefined]>([
  [{ test: 'jest && eslint .' }, 'eslint .'],
  [{ test: 'npm run a && npm run b', a: 'cross-env X=1 vitest run', b: 'mocha' }, 'npm run b'],
  [{ test: 'node --test', posttest: 'tsc' }, 'tsc'],
  [{ test: 'mocha', pretest: 'jest' }, 'mocha'],
  [{ test: 'run-s -l a b', a: 'jest', b: 'tsc' }, 'npm run b'],
  [{ test: 'run-s -c a b', a: 'jest', b: 'tsc' }, 'npm run b'],
  [{ test: 'run-s b a', a: 'jest', b: 'tsc' }, undefined],
  [{ test: 'run-p b a', a: 'jest', b: 'tsc' }, 'npm run b'],
  [{ test: 'run-p a b', a: 'jest', b: 'mocha' }, undefined],
  [{ test: 'run-s test:*', 'test:a': 'jest', 'test:b': 'mocha' }, 'npm run test:b'],
  [{ test: 'sh -c "jest && tsc"' }, 'tsc'],
  [{ test: 'tsc && jest -t "a; b" $(ls src) 2>&1 && echo done' }, undefined],
])('the step of a script that red tests hide: %j', (scripts, step) => {
  expect(shape(scripts)?.hiddenStep).toBe(step);
});

const PARTS = 'unit:\n\tpytest\nlint:\n\truff check\n';
test.each<[string, string, string | undefined]>([
  ['make -k test', 'test:\n\t@pytest\n\truff \\\ncheck\n', 'ruff  check'],
  ['make -k test', 'test: lint\n\t@echo Running pytest\n\tpytest\n\t@echo done\n', undefined],
  ['make -k test', 'test: unit\n\t./smoke\n', './smoke'],
  ['make -k test', 'test: lint unit\n', 'make lint'],
  ['make test', 'test: lint unit\n', undefined],
  ['make test', 'test: unit lint\n', 'ruff check'],
  ['sh test.sh', 'set -e\r\n# Both.\r\npytest\r\nmypy .\r\n', 'mypy .'],
  ['sh test.sh', 'mypy .\nif ! pytest; then\n  code=1\nfi\nexit $code\n', undefined],
])('the step of `%s` that red tests hide: %j', (command, text, step) => {
  const root = checkout({ Makefile: text + PARTS, 'test.sh': text });
  expect(pinnedCheck(root, command).pinned?.hiddenStep).toBe(step);
});

test('a known failure that stops a script early does not make it pass', async () => {
  const root = nodeCheckout(
    { test: 'node --test a.test.js && node b.js' },
    {
      'a.test.js':
        "const { it } = require('node:test'); it('ok', () => {}); it('old', () => { throw 1; });",
      'b.js': 'throw 1;',
    },
  );
  const chained = pinnedCheck(root, 'npm test');
  const red = await run(root, chained);
  expect(verdictOn(chained, red, red)).toMatchObject({
    outcome: 'unverified',
    detail: expect.stringContaining('a failure of `node b.js`'),
  });

  writeFiles(root, { 'b.js': '' });
  const sound = await run(root, chained);
  expect(verdictOn(chained, sound, sound)?.outcome).toBe('passed');
});

test.each<[Files, true | undefined]>([
  [{ test: 'eslint .' }, true],
  [{ test: 'npm run a', a: 'tsc --noEmit' }, true],
  [{ test: 'eslint . && prettier --check .' }, undefined],
  [{ test: 'eslint . && yarn knip' }, undefined],
  [{ test: 'tsc', pretest: 'eslint .' }, undefined],
  [{ test: 'biome lint' }, undefined],
])('problems explain the exit of one known linter alone: %j', (scripts, linter) => {
  expect(shape(scripts)?.linter).toBe(linter);
});

test.each<[string, string, string[] | undefined]>([
  ['ruff', 'F401 unused\r\n --> a b.py:2:8\r\n  |\r\nhelp: Remove\r\n', ['2 a b.py: F401 unused']],
  [
    'mypy',
    'a.py:3: error: Defined on line 1  [no-redef]\na.py:3: note: See\nFound 1 error',
    ['3 a.py: error: Defined on line N [no-redef]'],
  ],
  ['mypy that gave up', 'a.py:1: error: x\n(errors prevented further checking)', undefined],
  ['tsc', 'a.ts(4,2): error TS2322: No.\n  More.', ['4 a.ts: error TS2322: No.']],
  ['tsc that stopped at the syntax', "a.ts(1,2): error TS1005: ';' expected.", undefined],
  [
    'eslint',
    '\n\u001B[4m/repo/a.js\u001B[24m\n  1:7  warning  Hm  x\n  12:1  error  No   y\n',
    ['12 a.js: error No y'],
  ],
  [
    'clippy',
    'warning: hm\n --> a.rs:1:1\nerror: no\n  --> a.rs:10:5\nnote: set here\n --> b.rs:1:1',
    ['10 a.rs: error: no'],
  ],
  [
    'prettier',
    'Checking formatting...\n[warn] a b.js\n[error] c.ts: SyntaxError: No (1:2)\n[warn] Code style issues found in 2 files.',
    ['1 a b.js: not formatted', '1 c.ts: not formatted'],
  ],
  ['too many', 'a.go:1:1: x\n'.repeat(MOST_PROBLEMS + 1), undefined],
])('problems of %s', (_, output, expected) => {
  expect(problemsIn(output)).toEqual(expected);
});

describeWith('go', (env) => {
  test('a linter that was red fails only for a problem that is new', async () => {
    const source = (...names: string[]) => ({
      'a.go': `package a\n${names.map((name) => `func ${name}(n int) { n = n }\n`).join('')}`,
    });
    const root = checkout({ 'go.mod': 'module example.com/a\n', ...source('A') });
    const vet = pinnedCheck(root, 'go vet ./...');
    const base = await run(root, vet, env);

    writeFiles(root, { 'a.go': `\n\n${source('A')['a.go']}` });
    const moved = await run(root, vet, env);
    expect(verdictOn(vet, base, moved)).toMatchObject({
      outcome: 'passed',
      detail: '1 known problem',
    });
    expect(verdictOn(vet, base, moved, [vet.name])?.outcome).toBe('failed');

    writeFiles(root, source('A', 'B'));
    const worse = verdictOn(vet, base, await run(root, vet, env));
    expect(worse).toMatchObject({ outcome: 'failed', detail: '1 new problem' });
    expect(worse?.failures.at(-1)).toEqual({
      id: expect.stringMatching(/a\.go: self-assignment of n/),
      message: 'At line 3.',
    });
  });
});
