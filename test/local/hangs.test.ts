// Telling a hang from a machine that sleeps or is loaded, and how often a service is restarted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { countedSilence, cpuUseFromPs, cpuUseOf } from '../../src/local/health/cpu-use.js';
import { pauseAfter } from '../../src/local/health/restarts.js';
import { atEnd, scratchEnv, until } from '../support/scratch.js';

test.each([
  ['is suspended, or blocked on nothing that works', false, 0, 1],
  ['spins on a core of its own', true, 1, 1],
  ['spins on an eighth of a core', true, 0.125, 0.5],
  ['waits for a core or the disk', true, 0, 0],
])('a silent process that %s', (_, working, used, blame) => {
  expect(countedSilence({ working, cpuSeconds: 7 }, { working, cpuSeconds: 7 + used })).toBe(blame);
});

test('no look counts for more than a second, however long ago the last one was', () => {
  const effort = fc.record({ working: fc.boolean(), cpuSeconds: fc.nat() });
  fc.assert(
    fc.property(effort, effort, (a, b) => countedSilence(a, b) >= 0 && countedSilence(a, b) <= 1),
  );
});

test('the system tells a process that works from one that is suspended', async () => {
  const child = spawn('sh', ['-c', 'while :; do :; done'], { env: scratchEnv() });
  atEnd(() => child.kill('SIGKILL'));
  await once(child, 'spawn');
  const efforts = () => [cpuUseOf(child.pid!), cpuUseFromPs(child.pid!)];
  await until('it works', () =>
    efforts().every(({ working, cpuSeconds }) => working && cpuSeconds > 0),
  );
  child.kill('SIGSTOP');
  await until('it rests', () => efforts().every(({ working }) => !working));
  expect(countedSilence(cpuUseOf(child.pid!), cpuUseOf(child.pid!))).toBe(1);
});

test('restarts in a row come ever later', () => {
  const counts = [0, 3, 4, 5, 7, 8, 5000];
  expect(counts.map((count) => pauseAfter(count))).toEqual([10, 10, 20, 40, 160, 300, 300]);
  expect([pauseAfter(0, true), pauseAfter(5, true)]).toEqual([0, 40]);
});
