import { setImmediate as nextTick } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import { timeLimit } from '../../src/domain/time-limit.js';
import { until } from '../support/scratch.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;

const never = new AbortController().signal;

test.each([
  ['with a signal of its own', () => timeLimit(500, never)],
  ['inside AbortSignal.any', () => AbortSignal.any([never, timeLimit(500)])],
])('a time limit fires after a garbage collection, %s', async (_, start) => {
  const limit = start();
  await nextTick();
  collectGarbage();
  await until('the limit fires', () => limit.aborted);
  expect(limit.reason).toMatchObject({ name: 'TimeoutError' });
});

test('the signal ends a time limit early, with its own reason', () => {
  const caller = new AbortController();
  const limit = timeLimit(60_000, caller.signal);
  caller.abort('cancelled');
  expect(limit.reason).toBe('cancelled');
});
