import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { birthFromPs, instanceOf, isRunning } from '../../src/local/process/instance.js';
import { withLock } from '../../src/local/process/lock.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

test('waiters that all find a dead holder go in one at a time', async () => {
  const lock = path.join(scratchDir(), 'lock');
  writeFiles(lock, { [`${process.pid}_an-earlier-process_1`]: '' });
  const steps: string[] = [];
  const work = async () => {
    steps.push('in');
    await nextTurn();
    steps.push('out');
  };
  await Promise.all([1, 2, 3].map(() => withLock(lock, work)));
  expect(steps).toEqual(['in', 'out', 'in', 'out', 'in', 'out']);
});

test('work that fails releases the lock', async () => {
  const lock = path.join(scratchDir(), 'lock');
  await expect(withLock(lock, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect(await withLock(lock, async () => 'again')).toBe('again');
});

test("a process's birth is known while it runs, here and through ps", async () => {
  const child = spawn('sleep', ['60']);
  const instance = instanceOf(child.pid!);
  expect(isRunning(instance)).toBe(true);
  expect(isRunning({ ...instanceOf(1), pid: instance.pid })).toBe(false);
  expect(birthFromPs(instance.pid)).toMatch(/^\w{3}-\w{3}-\d+-\d\d:\d\d:\d\d-\d{4}$/);
  child.kill();
  await once(child, 'exit');
  expect(isRunning(instance)).toBe(false);
  expect(birthFromPs(instance.pid)).toBeUndefined();
});
