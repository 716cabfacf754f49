// Finds the run that a person's decision is for, and refuses one that cannot take it.
import { QuintetError } from '../../domain/errors.js';
import { rootOf } from '../../domain/team/lineage.js';
import { whyEnded, hasEnded, type RunStatus } from '../../domain/run/status.js';
import type { Backend } from '../backend.js';
import { type Decided, outcome, requirePerson } from './deciding.js';
import { requireRun } from '../reading/find-run.js';
import { liveWatchOf } from '../branch/watchers.js';

/** Help from a person would spoil the measure. */
export function requireNoTrial({ id, trial }: RunStatus): void {
  if (!trial) return;
  throw new QuintetError(
    `${id} is a run of the eval ${rootOf(id)}.`,
    'Pause, resume or cancel that instead.',
  );
}

/** The status of a run that can still take a decision, with a worker on its way. */
export async function liveRun(backend: Backend, id: string): Promise<RunStatus> {
  requirePerson(backend);
  const { status } = await requireRun(backend, id);
  if (hasEnded(status)) throw new QuintetError(...whyEnded(status));
  requireNoTrial(status);
  return status;
}

/** An ended run whose pull request is being watched. What it is told goes to the watcher. */
export async function watchedRun(backend: Backend, id: string) {
  requirePerson(backend);
  const { status } = await requireRun(backend, id);
  const watch = await liveWatchOf(backend, status);
  return watch && { status, watch };
}

export async function untilEnded(backend: Backend, decided: Decided): Promise<Decided> {
  if (decided.decision === 'queued') return decided;
  return outcome(
    backend,
    decided.id,
    (update) => update.type === 'status' && hasEnded(update.status),
  );
}
