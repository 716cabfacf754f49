// Pauses, resumes and cancels a run.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { QuintetError } from '../../domain/errors.js';
import { isStillWorking } from '../../domain/render/pausing.js';
import { isHeld, type RunStatus, treeOf } from '../../domain/run/status.js';
import type { Signals } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { type Decided, requirePerson, send } from './deciding.js';
import { requireRun } from '../reading/find-run.js';
import { statusOfTree } from '../reading/status.js';
import { restart } from './starting.js';
import { stopWatch } from '../branch/watchers.js';
import { withdraw } from '../branch/withdrawing.js';
import { liveRun, requireNoTrial, untilEnded, watchedRun } from './live-run.js';
import { answer } from './steering.js';

const PAUSE_POLL_MS = 250;
/** Bounded, because another person may pause a child again meanwhile. */
const PASS_ON_MS = 10_000;

export interface Pausing {
  /** Resolve only once nothing is under way, in the run or its sub-issues. */
  wait?: boolean;
  /** Hears that there is something to wait for. */
  onWaiting?: (status: RunStatus) => void;
  /** Ends the wait, which then rejects with its reason. */
  signal?: AbortSignal;
}

/** Each sub-issue has a history of its own, so following the run's would miss theirs. */
async function pollWhile(
  backend: Backend,
  first: RunStatus,
  holds: (status: RunStatus) => boolean,
  signal?: AbortSignal,
): Promise<RunStatus> {
  let status = first;
  while (holds(status)) {
    await sleep(PAUSE_POLL_MS);
    signal?.throwIfAborted();
    await backend.revive();
    status = await statusOfTree(backend, first.id);
  }
  return status;
}

export async function pause(
  backend: Backend,
  id: string,
  options: Pausing,
  argument: Signals['pause'] = {},
): Promise<Decided> {
  await liveRun(backend, id);
  if (!argument.takeover) {
    for (const run of await takenOver(backend, id)) writeFileSync(staysPaused(backend, run.id), '');
  }
  const decided = await send(backend, id, 'pause', argument);
  if (!options.wait || decided.decision === 'queued') return decided;

  if (isStillWorking(decided)) options.onWaiting?.(decided);
  const isPausing = (run: RunStatus) => isHeld(run) && isStillWorking(run);
  const status = await pollWhile(backend, decided, isPausing, options.signal);
  if (status.state === 'running' && !isHeld(status) && !status.result) {
    throw new QuintetError(
      `The run ${id} was resumed before it had paused.`,
      `Ask again: quintet pause ${id}`,
    );
  }
  return { ...status, decision: 'taken' };
}

/** Held for as long as a person's program has the run's work checkout. */
export const takeoverLock = ({ options }: Backend, id: string) => options.home.run(id, 'takeover');

/** Tells a takeover that a pause has come meanwhile, which handing back must not undo. */
export const staysPaused = ({ options }: Backend, id: string) =>
  options.home.run(id, 'stays-paused');

async function takenOver(backend: Backend, id: string): Promise<RunStatus[]> {
  const { isHeld: isLocked } = await import('../../local/process/lock.js');
  const tree = treeOf(await statusOfTree(backend, id));
  return tree.filter((run) => isLocked(takeoverLock(backend, run.id)));
}

async function requireNoTakeover(backend: Backend, id: string): Promise<void> {
  const [taken] = await takenOver(backend, id);
  if (!taken) return;
  throw new QuintetError(`${taken.id} is taken over in another terminal.`, 'Exit there first.');
}

/** A lead passes a resume on. Until its children have heard it, the run seems to wait for a person. */
async function untilChildrenResumed(backend: Backend, decided: Decided): Promise<Decided> {
  const { id, decision, subIssues, attempts } = decided;
  if (decision !== 'taken' || (subIssues.length === 0 && !attempts)) return decided;
  const deadline = performance.now() + PASS_ON_MS;
  const isBehind = (run: RunStatus) =>
    !isHeld(run) && treeOf(run).some(isHeld) && performance.now() <= deadline;
  return { ...decided, ...(await pollWhile(backend, await statusOfTree(backend, id), isBehind)) };
}

export async function resume(backend: Backend, id: string): Promise<Decided> {
  requirePerson(backend);
  await requireNoTakeover(backend, id);
  const { status } = await requireRun(backend, id);
  const { state, parent, key, attempt } = status;
  requireNoTrial(status);
  if (state !== 'cancelled' && state !== 'failed') {
    await liveRun(backend, id);
    return untilChildrenResumed(backend, await send(backend, id, 'resume', {}));
  }
  if (!parent) return { ...(await restart(backend, id)), decision: 'taken' };

  // Only its lead can start a sub-issue again.
  const { gates } = (await requireRun(backend, parent)).status;
  const gate = gates.find(({ subIssue }) => subIssue === key);
  if (gate) return answer(backend, parent, { gate: gate.id, choice: 'retry' });
  const kind = attempt ? 'an attempt, and its run' : 'a sub-issue, and its lead';
  throw new QuintetError(
    `${id} is ${kind} is not waiting for it.`,
    `See: quintet status ${parent}`,
  );
}

export async function cancel(backend: Backend, id: string): Promise<Decided> {
  const watched = await watchedRun(backend, id);
  // A follow-up that has just ended by itself must not take the whole watch with it.
  if (watched?.watch.first === id) {
    const decision = await stopWatch(backend, watched.status, watched.watch);
    return { ...(await statusOfTree(backend, id)), decision };
  }
  const withdrawn = await withdraw(backend, id);
  if (withdrawn) return withdrawn;
  const status = await liveRun(backend, id);
  if (status.stage === 'integrate') {
    throw new QuintetError(
      `${id} is finished, and its lead is integrating it.`,
      `To stop that: quintet cancel ${status.parent}`,
    );
  }
  const temporal = await backend.connect('worker');
  await temporal.call('requestCancelWorkflowExecution', { workflowExecution: { workflowId: id } });
  return untilEnded(backend, { ...status, decision: 'taken' });
}
