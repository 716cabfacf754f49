import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { CheckRun, TestResult } from '../../src/domain/verdicts/check.js';
import { sortTests, verificationOf } from '../../src/domain/verdicts/comparison.js';
import {
  commandVerdict,
  describeCheck,
  TEST_LISTS,
} from '../../src/domain/verdicts/verification.js';

type Results = Record<string, TestResult['status']>;

function ran(results: Results | null, exitCode?: number): CheckRun {
  const tests = results && Object.entries(results).map(([id, status]) => ({ id, status }));
  const red = tests?.some((each) => each.status === 'failed');
  return {
    tests,
    exitCode: exitCode ?? (red ? 1 : 0),
    timedOut: false,
    output: 'said',
  };
}

const check = { name: 'test', run: 'npm test', dir: '.', timeoutMs: 1 };
const judge = (
  base: CheckRun,
  run: CheckRun,
  mustPass: string[] = [],
  redLastRound: string[] = [],
) => verificationOf('tree', [{ check, base, run }], { mustPass, redLastRound });
const outcomes = (...args: Parameters<typeof judge>) =>
  judge(...args)
    .checks.map((each) => each.outcome)
    .join();

const results = fc.dictionary(
  fc.constantFrom('a', 'b', 'c', 'd', 'e'),
  fc.constantFrom('passed', 'failed', 'skipped'),
);

test.each<[string, CheckRun, CheckRun, string]>([
  ['green to red', ran(null), ran(null, 1), 'failed'],
  ['red to green', ran(null, 1), ran(null), 'passed'],
  ['red to red, with no tests to tell them apart', ran(null, 1), ran(null, 1), 'unverified'],
  ['red tests where the base could not even run', ran(null, 1), ran({ a: 'failed' }), 'unverified'],
  ['the first test ever is red', ran({}, 1), ran({ a: 'failed' }), 'failed'],
  ['known failures', ran({ a: 'failed' }), ran({ a: 'failed', b: 'passed' }), 'passed'],
  ['nothing but known failures', ran({ a: 'failed' }), ran({ a: 'failed' }), 'unverified'],
  ['known failures and a crash', ran({ a: 'failed' }), ran({ a: 'failed' }, 139), 'failed'],
  ['a red test behind `|| true`', ran({ a: 'passed' }), ran({ a: 'failed' }, 0), 'failed'],
  ['green tests and a red exit', ran({ a: 'passed' }), ran({ a: 'passed' }, 1), 'failed'],
  ['the report has gone', ran({ a: 'passed' }), ran(null), 'failed'],
  ['everything is skipped', ran({ a: 'passed' }), ran({ a: 'skipped' }), 'failed'],
])('%s', (_, base, run, outcome) => {
  expect(outcomes(base, run)).toBe(outcome);
});

test('mustPass needs its tests to run and to pass, and may name a check', () => {
  const base = ran({ 'x > wanted': 'failed', other: 'passed' });
  expect(outcomes(base, ran({ 'x > wanted': 'passed', other: 'passed' }), ['wanted'])).toBe(
    'passed',
  );
  expect(outcomes(base, ran({ other: 'passed' }), ['wanted'])).toBe('passed,failed');
  expect(outcomes(base, ran({ 'x > wanted': 'skipped', other: 'passed' }), ['wanted'])).toBe(
    'passed,failed',
  );
  expect(outcomes(ran(null, 1), ran(null, 1), ['test'])).toBe('failed');
});

test('a red test that is removed is dropped, but a file that loads again is not', () => {
  const base = ran({ old: 'failed', 'a.js': 'failed' });
  expect(judge(base, ran({ 'a.js > works': 'passed' }), [], ['added']).dropped).toEqual([
    'old',
    'added',
  ]);
});

test('each test is in at most one list, and each red one in exactly one', () => {
  fc.assert(
    fc.property(results, results, results, (base, run, rerun) => {
      const sorted = sortTests({ base: ran(base), run: ran(run), rerun: ran(rerun) }, ['a']);
      const listed = TEST_LISTS.flatMap((list) => sorted[list]);
      expect(new Set(listed).size).toBe(listed.length);
      const red = Object.keys(run).filter((id) => run[id] === 'failed');
      expect([...sorted.newFailures, ...sorted.knownFailures, ...sorted.flaky]).toEqual(
        expect.arrayContaining(red),
      );
    }),
  );
});

test('a test that passed at the base cannot stop passing unnoticed, whatever the exit code', () => {
  fc.assert(
    fc.property(results, results, fc.constantFrom(0, 1), (base, run, exitCode) => {
      const { newFailures, vanished, checks } = judge(ran(base), ran(run, exitCode));
      const lost = Object.keys(base).filter((id) => base[id] === 'passed' && run[id] !== 'passed');
      expect([...newFailures, ...vanished]).toEqual(expect.arrayContaining(lost));
      expect(newFailures.length === 0 || checks[0]?.outcome === 'failed').toBe(true);
    }),
  );
});

test('the same results as at the base pass, if any test is green', () => {
  const someGreen = results.map((rest) => ran({ ...rest, green: 'passed' }));
  fc.assert(fc.property(someGreen, (same) => outcomes(same, same) === 'passed'));
});

test('a hundred thousand red tests make a small verdict', () => {
  const many = Object.fromEntries(
    Array.from({ length: 100_000 }, (_, index) => [`test ${index}`, 'failed' as const]),
  );
  const verification = judge(ran({}), ran(many));
  expect(verification.newFailures.at(-1)).toBe('(99800 more)');
  expect(JSON.stringify(verification).length).toBeLessThan(10_000);
});

test('a gate shows the error above a long stack', () => {
  const frames = Array.from({ length: 14 }, (_, index) => `    at emit (node:events:${index}:1)`);
  const output = ['RequestError: self-signed certificate', ...frames, 'Failed in 2s\n'].join('\n');
  const result = { exitCode: 1, timedOut: false, output };
  expect(describeCheck(commandVerdict('setup', 'yarn', 'failed', result)).split('\n')).toEqual([
    'yarn: exit code 1',
    'RequestError: self-signed certificate',
    frames[0],
    'Failed in 2s',
  ]);
});
