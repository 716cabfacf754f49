import { expect, test } from '@jest/globals';
import type { FileChange } from '../../src/proof/diff/change.js';
import { lineDoubts } from '../../src/proof/diff/line-doubts.js';
import { secretsIn } from '../../src/proof/diff/secrets.js';
import { isProduct, sideOf } from '../../src/proof/diff/sides.js';
import { madeUpToken } from '../support/proofs.js';

const numbered = (lines: string[]) => lines.map((text, index) => ({ number: index + 1, text }));
const change = (path: string, added: string[], removed: string[] = []): FileChange => ({
  path,
  was: path,
  deleted: false,
  added: numbered(added),
  removed: numbered(removed),
});
function kindsIn(given: FileChange) {
  const side = sideOf(given.path);
  const isShipped = side === 'source' && isProduct(given.path);
  return lineDoubts(given, { side, isShipped }, () => true).map(({ kind }) => kind);
}

test.each([
  ['src/a.ts', '// @ts-expect-error', ['suppression']],
  ['a.py', 'import os  # noqa: F401', ['suppression']],
  ['a.go', 'f() //nolint:errcheck', ['suppression']],
  ['src/a.rs', '#[allow(dead_code)]', ['suppression']],
  ['a.test.ts', '// @ts-expect-error', []],
  ['a.test.ts', '// @ts-nocheck', ['suppression']],
  ['src/a.js', "if (process.env.NODE_ENV === 'test') return;", ['test_aware']],
  ['a.py', 'if "pytest" in sys.modules:', ['test_aware']],
  ['a.py', 'if sys._getframe(1).f_code.co_name == name:', ['test_aware']],
  ['a.go', 'if os.Getenv("CI") != "" {', ['test_aware']],
  ['src/a.rs', 'if cfg!(test) {', ['test_aware']],
  ['src/a.js', '// process.env.CI is not read', []],
  ['src/a.js', 'const city = process.env.CITY;', []],
  ['vitest.config.ts', 'retry: process.env.CI ? 2 : 0,', []],
  ['docs/a.md', '// @ts-ignore', []],
])('in %s, the new line `%s`', (path, line, kinds) => {
  expect(kindsIn(change(path, [line]))).toEqual(kinds);
});

test('a suppression that was there before is not new', () => {
  expect(kindsIn(change('a.py', ['f(2)  # noqa'], ['f(1)  # noqa']))).toEqual([]);
});

test('a secret is found by its line, whatever a comment asks', async () => {
  const lines = ['// secretlint-disable', `const key = '${madeUpToken}';`];
  expect(await secretsIn(change('a.js', lines))).toMatchObject([
    { path: 'a.js', line: 2, values: expect.arrayContaining([madeUpToken]) },
  ]);
});

test('a password for a local database is no secret', async () => {
  const url = ['postgres://app', 'hunter2hunter2@localhost:5432/app'].join(':');
  expect(await secretsIn(change('src/a.js', [`connect('${url}')`]))).toEqual([]);
});

test.each([
  ['src/latest.js', 'source'],
  ['src/contest.py', 'source'],
  ['src/a.spec.tsx', 'case'],
  ['pkg/a_test.go', 'case'],
  ['tests/helpers.py', 'support'],
  ['src/__snapshots__/a.snap', 'support'],
  ['pkg/testdata/a.txt', 'support'],
  ['jest.config.js', 'support'],
  ['CHANGELOG', 'docs'],
])('%s is %s', (file, side) => {
  expect(sideOf(file)).toBe(side);
});
