// Sends a person's decision, and waits to hear what the run made of it.
import { randomUUID } from 'node:crypto';
import { userName } from '../../processes/user-name.js';
import { QuintetError } from '../../domain/errors.js';
import { decisionAt } from '../../domain/review/events.js';
import type { RunStatus } from '../../domain/run/status.js';
import { timeLimit } from '../../domain/time-limit.js';
import { isSupervised } from '../../processes/records.js';
import type { Sender, Signals } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { follow, type RunUpdate } from '../history/following.js';
import { recordOf } from '../history/run-record.js';
import { requireRun } from '../reading/find-run.js';
import { statusOfTree } from '../reading/status.js';
import { encode } from '../transport/transport.js';

/** `queued`: Temporal holds it, and the run takes it when a worker is up. */
export type Decided = RunStatus & { decision: 'taken' | 'queued' };

/** An agent hears that it must stop with a heartbeat, which an outside server gets every 5 s. */
const PATIENCE_MS = { embedded: 60_000, external: 15_000, externalSignal: 5000 };

export function requirePerson({ options: { home, env } }: Backend): void {
  if (!isSupervised(home.processes, env)) return;
  throw new QuintetError(
    'This command was started from inside an agent or a check, and only a person may decide.',
    'Run it from your own terminal.',
  );
}

/** Follows the run until `settles` is true of an update, or no worker seems to be there. */
export async function outcome(
  backend: Backend,
  id: string,
  settles: (update: RunUpdate) => boolean,
  externalMs = PATIENCE_MS.external,
): Promise<Decided> {
  const patience = timeLimit(backend.embedded ? PATIENCE_MS.embedded : externalMs);
  let taken = false;
  for await (const update of follow(backend, id, patience)) {
    if ((taken = settles(update))) break;
  }
  const status = await statusOfTree(backend, id);
  if (!taken && !patience.aborted) {
    throw new QuintetError(
      `The run ${id} ended first (${status.state}).`,
      `See how: quintet status ${id}`,
    );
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
    by: userName(env),
  };
  const temporal = await backend.connect('worker');
  await temporal.call('signalWorkflowExecution', {
    workflowExecution: { workflowId: id },
    signalName: name,
    input: { payloads: [encode({ ...argument, ...sender })] },
    requestId: sender.request,
  });
  return outcome(
    backend,
    id,
    (update) => {
      if (update.type !== 'event' || update.event.request !== sender.request) return false;
      if (update.event.kind === 'ignored') {
        throw new QuintetError(update.event.text, `See where the run is now: quintet status ${id}`);
      }
      return true;
    },
    PATIENCE_MS.externalSignal,
  );
}

/** For a decision at a gate. If it is refused because another came first, the refusal says which. */
export async function atGate(
  backend: Backend,
  id: string,
  gateOf: (status: RunStatus) => string,
  decide: () => Promise<Decided>,
): Promise<Decided> {
  async function earlierDecision() {
    const { status } = await requireRun(backend, id);
    if (status.gates.some((gate) => gate.id === gateOf(status))) return undefined;
    return decisionAt((await recordOf(await backend.connect('server'), id)).events, gateOf(status));
  }
  try {
    return await decide();
  } catch (error) {
    if (!(error instanceof QuintetError)) throw error;
    const earlier = await earlierDecision().catch(() => undefined);
    if (earlier) error.message += `\nYour decision was not taken. Before it, ${earlier.text}`;
    throw error;
  }
}
