// The words for a run of `quintet verify`, which every face shares.
import type { RunStatus } from '../run/status.js';

/** A run that has not come to a verdict gives its state. */
export function verdictWord({
  state,
  verifies,
  verification,
}: Pick<RunStatus, 'state' | 'verifies' | 'verification'>): string {
  if (state !== 'done') return state;
  if (!verifies?.passed) return 'not passed';
  return verification?.checks.length ? 'passed' : 'nothing was tested';
}

export const noListenerIn = (status: Pick<RunStatus, 'eval'>) =>
  status.eval
    ? 'An eval measures agents that get no help, so it passes no message on.'
    : 'No agent is left to hear it: `quintet verify` has one only with --review, and for one turn.';
