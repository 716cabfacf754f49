import { ActivityFailure, ApplicationFailure, TimeoutFailure } from '@temporalio/workflow';
import { HOST_LEFT } from '../../../domain/run/fleet.js';

const causeOf = (error: unknown) => (error instanceof ActivityFailure ? error.cause : error);

/** What an activity, or the scheduling of one, gave as its reason for failing. */
export function reasonOf(error: unknown): ApplicationFailure | undefined {
  const cause = causeOf(error);
  return cause instanceof ApplicationFailure ? cause : undefined;
}

/** A `silent` host may only have been cut off for a moment, so it is asked once more. */
export type Loss = 'silent' | 'gone';

export function lossIn(error: unknown): Loss | undefined {
  if (reasonOf(error)?.type === HOST_LEFT) return 'gone';
  return causeOf(error) instanceof TimeoutFailure ? 'silent' : undefined;
}
