import type { Allowance } from './facts.js';

const WINDOW_MS = 3_600_000;
/** The part of the limit that polls leave to runs, and to whatever else has the token. */
const RESERVE = 0.2;

/**
 * Longer than `pollMs` when the token would otherwise use up its requests before the limit resets.
 */
export function pauseBeforePoll(pollMs: number, allowance: Allowance | undefined, now: number) {
  if (!allowance) return pollMs;
  const { limit, remaining, resetAt } = allowance;
  const untilReset = Math.min(Math.max(resetAt - now, 0), WINDOW_MS);
  const share = (remaining - limit * RESERVE) / (limit * (1 - RESERVE));
  const stretched = share > 0 ? pollMs * (untilReset / WINDOW_MS / share) ** 2 : untilReset;
  return Math.round(Math.max(pollMs, Math.min(stretched, untilReset)));
}
