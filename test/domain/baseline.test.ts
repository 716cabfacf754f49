import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  following,
  isSameFailure,
  needsMeasuringAgain,
} from '../../src/domain/verdicts/baseline.js';
import type { CheckRun } from '../../src/domain/verdicts/check.js';
import { verificationOf } from '../../src/domain/verdicts/comparison.js';

const check = { name: 'test', run: 'test', dir: '.', timeoutMs: 1 };
const plan = { mustPass: [], redLastRound: [] };

/** A run of the tests t0, t1 and so on, beside one that always passes. */
const runOf = (passes: boolean[]): CheckRun => ({
  exitCode: passes.every(Boolean) ? 0 : 1,
  timedOut: false,
  output: '',
  tests: [...passes, true].map((ok, n) => ({ id: `t${n}`, status: ok ? 'passed' : 'failed' })),
});
const results = fc.array(fc.boolean(), { minLength: 3, maxLength: 3 });

test('a red test passes for known only if it has never passed at the base', () => {
  fc.assert(
    fc.property(fc.array(results, { minLength: 1, maxLength: 4 }), results, (history, now) => {
      const base = history.map(runOf).reduce(following);
      const { checks } = verificationOf('tree', [{ check, base, run: runOf(now) }], plan);
      const excusable = now.every((ok, n) => ok || history.every((then) => !then[n]));
      expect(checks[0]!.outcome === 'passed').toBe(excusable);
    }),
  );
});

test('a base that was run once is run again for any red test of its own, and only then', () => {
  fc.assert(
    fc.property(results, results, (then, now) => {
      expect(needsMeasuringAgain(runOf(then), runOf(now))).toBe(now.includes(false));
    }),
  );
});

test('a detected format check that the base does not keep is warned of, and opens no gate', () => {
  const red = { exitCode: 1, timedOut: false, output: '', tests: null };
  const format = { ...check, name: 'format', detected: 'other' } as const;
  expect(
    verificationOf('tree', [{ check: format, base: red, run: red }], plan).checks,
  ).toMatchObject([{ outcome: 'passed', warnings: [expect.stringContaining('not checked')] }]);
});

test.each([
  ['Error: no\n    at f (a.js:1:2)', 'Error: no\n    at g (a.js:9:2)', true],
  ['a.py:3: <A object at 0x7f01> in 1.2s', 'a.py:8: <A object at 0x7fa9> in 0.9s', true],
  ['ENOENT /tmp/x1/a', 'ENOENT /tmp/y2/a', true],
  ['expected 3, got 4', 'expected 3, got 5', false],
  ['EADDRINUSE', 'AssertionError', false],
])('%j is the same failure as %j: %s', (one, other, same) => {
  expect(isSameFailure(one, other)).toBe(same);
});
