// Sends a person's decision, and waits to hear what the run made of it.
import { randomUUID } from 'node:crypto';
import os from 'node:os';
import { InputError, QuintetError } from '../domain/errors.js';
import { answerProblem, type Gate } from '../domain/gate.js';
import { LIMITS } from '../domain/limits.js';
import { hasEnded, type RunStatus } from '../domain/status.js';
import { isSupervised } from '../processes/records.js';
import type { Sender, Signals } from '../workflows/messages.js';
import type { Backend } from './backend.js';
import { follow, type RunUpdate } from './following.js';
import { requireRun, statusOfTree } from './reading.js';
import { encode } from './transport.js';

/** `queued`: Temporal holds it, and the run takes it when a worker is up. */
export type Decided = RunStatus & { decision: 'taken' | 'queued' };

const PATIENCE_MS = { embedded: 60_000, external: 5000 };

export function requirePerson({ options: { home, env } }: Backend): void {
  if (!isSupervised(home.processes, env)) return;
  throw new QuintetError(
    'This command was started from inside an agent or a check, and only a person may decide. Run it from your own terminal.',
  );
}

/** The status of a run that can still take a decision, with a worker on its way. */
export async function liveRun(backend: Backend, id: string): Promise<RunStatus> {
  requirePerson(backend);
  const { status } = await requireRun(backend, id);
  if (hasEnded(status)) throw new QuintetError(`The run ${id} has ended (${status.state}).`);
  return status;
}

export function checkText(what: string, text: string): void {
  if (!text.trim()) throw new InputError(`The ${what} is empty. Give some text.`);
  if (text.length > LIMITS.noteChars) {
    throw new InputError(`The ${what} is over ${LIMITS.noteChars} characters. Shorten it.`);
  }
}

export function checkAnswer(gate: Gate, choice: string, note?: string, answers = {}): void {
  const problem = answerProblem(gate, { choice, note: note?.trim() || null, answers });
  if (problem) throw new InputError(problem);
}

/** Follows the run until `settles` is true of an update, or no worker seems to be there. */
export async function outcome(
  backend: Backend,
  id: string,
  settles: (update: RunUpdate) => boolean,
): Promise<Decided> {
  const patience = AbortSignal.timeout(PATIENCE_MS[backend.embedded ? 'embedded' : 'external']);
  let taken = false;
  for await (const update of follow(backend, id, patience)) {
    if ((taken = settles(update))) break;
  }
  const status = await statusOfTree(backend, id);
  if (!taken && !patience.aborted) {
    throw new QuintetError(`The run ${id} ended first (${status.state}).`);
  }
  return { ...status, decision: taken ? 'taken' : 'queued' };
}

export async function send<Name extends keyof Signals>(
  backend: Backend,
  id: string,
  name: Name,
  argument: Signals[Name],
): Promise<Decided> {
  const { env } = backend.options;
  const sender: Required<Sender> = {
    request: randomUUID(),
    by: env.USER || env.LOGNAME || os.userInfo().username,
  };
  const temporal = await backend.connect('worker');
  await temporal.call('signalWorkflowExecution', {
    workflowExecution: { workflowId: id },
    signalName: name,
    input: { payloads: [encode({ ...argument, ...sender })] },
    requestId: sender.request,
  });
  return outcome(backend, id, (update) => {
    if (update.type !== 'event' || update.event.request !== sender.request) return false;
    if (update.event.kind === 'ignored') throw new QuintetError(update.event.text);
    return true;
  });
}
