import { expect, test } from '@jest/globals';
import { detectChecks } from '../../src/checks/detect.js';
import { nodeCheckout, run, statuses } from './support.js';

test.each([
  'jest --watchAll -i',
  'cross-env A=1 jest --watch -i',
  'vitest watch --globals --no-cache',
  'vitest --watch --globals --no-cache',
  'mocha -w',
])('the tests of `%s` run once, and end', async (script) => {
  const root = nodeCheckout({ test: script }, { 'test/a.test.js': `it('adds', () => {});` });
  const [check] = detectChecks(root, '.');
  const result = await run(root, { ...check!, timeoutMs: 60_000 });
  expect(result.exitCode).toBe(0);
  expect(statuses(result)).toEqual({ 'test/a.test.js > adds': 'passed' });
});
