// Whether a run can move between the hosts of a fleet, and the errors that make it move or wait.
import { AsksWorkflowError } from '../errors.js';
import type { RunSpec } from './spec.js';

export function canMove({ fleet, repo }: RunSpec): boolean {
  return fleet !== null && Boolean(repo.remote?.checkpoints);
}

/**
 * A host that vanishes leaves its polls open, and each holds up one workflow task for this long.
 * A lead keeps Temporal's default, because its history may take seconds to replay.
 */
export function workflowTaskSeconds(spec: RunSpec): number {
  return canMove(spec) && !spec.split ? 5 : 10;
}

/** The host is shutting down, or the run has been given to another. */
export const HOST_LEFT = 'HostLeft';

export class HostLeftError extends AsksWorkflowError {
  override name = HOST_LEFT;
}

/** The run's hosts cannot do its work until a person has mended something. */
export const HOST_TROUBLE = 'HostTrouble';

export class HostTroubleError extends AsksWorkflowError {
  override name = HOST_TROUBLE;
}
