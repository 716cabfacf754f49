// Intervals and tests that hold for a handful of tasks.

export type Interval = [low: number, high: number];

/** Of the normal distribution, for 95%. */
const Z = 1.959964;
export const SIGNIFICANCE = 0.05;

/** Wilson's score interval for a share. */
export function wilson(count: number, of: number): Interval {
  if (of === 0) return [0, 1];
  const centre = (count + (Z * Z) / 2) / (of + Z * Z);
  const half = (Z * Math.sqrt((count * (of - count)) / of + (Z * Z) / 4)) / (of + Z * Z);
  return [count === 0 ? 0 : centre - half, count === of ? 1 : centre + half];
}

/** The chance of at most `heads` in so many tosses of a fair coin. */
function atMost(heads: number, tosses: number): number {
  let [term, sum] = [0.5 ** tosses, 0];
  for (let each = 0; each <= heads; each++) {
    sum += term;
    term *= (tosses - each) / (each + 1);
  }
  return sum;
}

/** McNemar's exact test: how often two equal arms would split at least so unevenly, either way. */
export function mcNemar(wins: number, losses: number): number {
  return Math.min(1, 2 * atMost(Math.min(wins, losses), wins + losses));
}

/** Costs and times are skewed, so the interval is two of the values, and assumes no distribution. */
export function medianOf(values: number[]): { median: number; interval: Interval | null } | null {
  const sorted = values.toSorted((a, b) => a - b);
  const { length } = sorted;
  if (length === 0) return null;
  const ends = (rank: number): Interval => [sorted[rank] ?? NaN, sorted.at(-1 - rank) ?? NaN];
  let rank = -1;
  while (2 * atMost(rank + 1, length) <= SIGNIFICANCE) rank++;
  const [low, high] = ends((length - 1) >> 1);
  return { median: (low + high) / 2, interval: rank < 0 ? null : ends(rank) };
}
