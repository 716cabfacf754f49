// What a person can tell a run. Each is checked here first, so that a mistake is heard at once.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, QuintetError } from '../../domain/errors.js';
import { answerProblem, type Gate } from '../../domain/gates/gate.js';
import { LIMITS } from '../../domain/limits.js';
import { rootOf } from '../../domain/team/lineage.js';
import { isStillWorking } from '../../domain/render/pausing.js';
import { noListenerIn } from '../../domain/render/verify-words.js';
import {
  whyEnded,
  hasEnded,
  isHeld,
  type RunStatus,
  takesMessages,
  treeOf,
} from '../../domain/run/status.js';
import type { Signals } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { type Decided, outcome, requirePerson, send } from './deciding.js';
import { requireRun } from '../reading/find-run.js';
import { statusOfTree } from '../reading/status.js';
import { handOverEnvironment, restart } from './starting.js';
import { answerWatch, liveWatchOf, stopWatch } from '../branch/watchers.js';
import { withdraw } from '../branch/withdrawing.js';

const PAUSE_POLL_MS = 250;

/** Help from a person would spoil the measure. */
function requireNoTrial({ id, trial }: RunStatus): void {
  if (!trial) return;
  throw new QuintetError(
    `${id} is a run of the eval ${rootOf(id)}.`,
    'Pause, resume or cancel that instead.',
  );
}

/** The status of a run that can still take a decision, with a worker on its way. */
async function liveRun(backend: Backend, id: string): Promise<RunStatus> {
  requirePerson(backend);
  const { status } = await requireRun(backend, id);
  if (hasEnded(status)) throw new QuintetError(...whyEnded(status));
  requireNoTrial(status);
  return status;
}

/** An ended run whose pull request is being watched. What it is told goes to the watcher. */
async function watchedRun(backend: Backend, id: string) {
  requirePerson(backend);
  const { status } = await requireRun(backend, id);
  const watch = await liveWatchOf(backend, status);
  return watch && { status, watch };
}

function checkText(what: string, text: string): void {
  if (!text.trim()) throw new InputError(`The ${what} is empty.`, 'Give some text.');
  if (text.length > LIMITS.noteChars) {
    throw new InputError(`The ${what} is over ${LIMITS.noteChars} characters.`, 'Shorten it.');
  }
}

function checkWords(note: string | undefined, answers: Answers = {}): void {
  if (note) checkText('note', note);
  for (const [question, text] of Object.entries(answers)) checkText(`answer to ${question}`, text);
}

function checkAnswer(gate: Gate, choice: string, note?: string, answers = {}): void {
  const problem = answerProblem(gate, { choice, note: note?.trim() || null, answers });
  if (problem) throw new InputError(...problem);
}

function planGateOf({ id, gates, stage }: RunStatus): Gate {
  const gate = gates.find(({ kind }) => kind === 'plan');
  if (gate) return gate;
  throw new QuintetError(
    `No plan of ${id} is waiting: the run is at ${stage}.`,
    `See \`quintet status ${id}\`.`,
  );
}

async function untilEnded(backend: Backend, decided: Decided): Promise<Decided> {
  if (decided.decision === 'queued') return decided;
  return outcome(
    backend,
    decided.id,
    (update) => update.type === 'status' && hasEnded(update.status),
  );
}

/** To a plan's questions, by id. */
export type Answers = Record<string, string>;

export interface Approval {
  revision?: number;
  answers?: Answers;
  /** A message for the agents. */
  note?: string;
}

export async function approve(backend: Backend, id: string, approval: Approval): Promise<Decided> {
  const status = await liveRun(backend, id);
  const { revision = status.planRevision, answers = {}, note } = approval;
  checkWords(note, answers);
  if (revision === status.planRevision) {
    checkAnswer(planGateOf(status), 'approve', undefined, answers);
  }
  return send(backend, id, 'approvePlan', { revision, answers, note });
}

export async function revise(
  backend: Backend,
  id: string,
  feedback: string,
  answers?: Answers,
): Promise<Decided> {
  checkText('feedback', feedback);
  checkWords(undefined, answers);
  const status = await liveRun(backend, id);
  checkAnswer(planGateOf(status), 'revise', feedback, answers);
  return send(backend, id, 'revisePlan', { revision: status.planRevision, feedback, answers });
}

export async function reject(backend: Backend, id: string): Promise<Decided> {
  const status = await liveRun(backend, id);
  planGateOf(status);
  const decided = await send(backend, id, 'rejectPlan', { revision: status.planRevision });
  return untilEnded(backend, decided);
}

export async function clear(
  backend: Backend,
  id: string,
  condition: string,
  decision: string,
): Promise<Decided> {
  checkText('decision', decision);
  const ids = (await liveRun(backend, id)).stopConditions.map((each) => each.id);
  if (!ids.includes(condition)) {
    throw new InputError(
      `The run ${id} has no stop condition "${condition}". It has: ${ids.join(', ') || 'none'}.`,
      `See them with: quintet status ${id}`,
    );
  }
  return send(backend, id, 'clearStopCondition', { id: condition, decision });
}

export async function answer(
  backend: Backend,
  id: string,
  given: Signals['answerGate'],
): Promise<Decided> {
  const { choice, note, answers } = given;
  checkWords(note, answers);
  const watched = await watchedRun(backend, id);
  const status = watched
    ? { ...watched.status, gates: watched.watch.gates }
    : await liveRun(backend, id);
  const gate = status.gates.find((each) => each.id === given.gate);
  if (!gate) {
    const open = status.gates.map((each) => each.id).join(', ') || 'none';
    throw new InputError(
      `The run ${id} has no open gate "${given.gate}". Its open gates: ${open}.`,
      `See what it asks: quintet status ${id}`,
    );
  }
  if (gate.kind === 'stop_condition' && choice === 'clear') {
    throw new InputError(
      `${gate.id} is a stop condition.`,
      `To let the run go on: quintet clear ${id} ${gate.id} "your decision"`,
    );
  }
  checkAnswer(gate, choice, note, answers);
  if (watched) {
    if (note) {
      throw new InputError(
        `No agent reads a note at ${gate.id}.`,
        `For that: quintet follow-up ${id} "TEXT"`,
      );
    }
    const decision = await answerWatch(backend, watched, given);
    return { ...(await statusOfTree(backend, id)), decision };
  }
  // A key or a PATH that one sub-issue lacked, the rest of its tree lacks too.
  if (choice === 'retry' && !backend.isElsewhere(status)) {
    for (const run of new Set([id, rootOf(id)])) handOverEnvironment(backend, run);
  }
  const decided = await send(backend, id, 'answerGate', given);
  return choice === 'abort' || choice === 'reject' ? untilEnded(backend, decided) : decided;
}

export async function tell(backend: Backend, id: string, text: string): Promise<Decided> {
  checkText('message', text);
  const status = await liveRun(backend, id);
  if (!takesMessages(status)) {
    throw new QuintetError(noListenerIn(status), 'To have something changed, use `quintet run`.');
  }
  return send(backend, id, 'tell', { text });
}

export interface Pausing {
  /** Resolve only once nothing is under way, in the run or its sub-issues. */
  wait?: boolean;
  /** Hears that there is something to wait for. */
  onWaiting?: (status: RunStatus) => void;
  /** Ends the wait, which then rejects with its reason. */
  signal?: AbortSignal;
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

  let status: RunStatus = decided;
  if (isStillWorking(status)) options.onWaiting?.(status);
  // Each sub-issue has a history of its own, so following this run's would miss theirs.
  while (isHeld(status) && isStillWorking(status)) {
    await sleep(PAUSE_POLL_MS);
    options.signal?.throwIfAborted();
    await backend.revive();
    status = await statusOfTree(backend, id);
  }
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

export async function resume(backend: Backend, id: string): Promise<Decided> {
  requirePerson(backend);
  await requireNoTakeover(backend, id);
  const { status } = await requireRun(backend, id);
  const { state, parent, key, attempt } = status;
  requireNoTrial(status);
  if (state !== 'cancelled' && state !== 'failed') {
    await liveRun(backend, id);
    return send(backend, id, 'resume', {});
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
