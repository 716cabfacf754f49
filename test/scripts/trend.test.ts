// How the ageing benchmark tells a figure that levels off from one that grows.
import { expect, test } from '@jest/globals';
import { trendOf } from '../../bench/trend.js';

const RUNS = [50, 100, 150, 200, 250, 300, 350, 400, 450, 500];

test.each<[string, (runs: number) => number, boolean]>([
  ['none at all', () => 0, true],
  ['a cache that fills', (runs) => Math.min(runs, 200), true],
  ['one slow sample', (runs) => (runs === 500 ? 900 : 300), true],
  ['a little for each run', (runs) => 300 + runs / 2, false],
  ['in step with the runs', (runs) => 4 * runs, false],
])('%s', (_name, valueAt, levelsOff) => {
  expect(trendOf(RUNS, RUNS.map(valueAt)).levelsOff).toBe(levelsOff);
});
