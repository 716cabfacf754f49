// Takes a finished run's branch out of its landing queue.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { QuintetError } from '../../domain/errors.js';
import { hasEnded } from '../../domain/run/status.js';
import { WITHDRAW_SIGNAL } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { type Decided, requirePerson } from '../control/deciding.js';
import { findRun, requireRun } from '../reading/find-run.js';
import { statusOfTree } from '../reading/status.js';
import { encode } from '../transport/transport.js';
import { lastQueue, readQueue } from './queues.js';

const POLL_MS = 100;
const PATIENCE_MS = 15_000;

/** Undefined when the run is in no queue. */
export async function withdraw(backend: Backend, id: string): Promise<Decided | undefined> {
  const { status } = await requireRun(backend, id);
  const first = status.first ?? status.id;
  const queue = status.state === 'done' && lastQueue(backend, first);
  if (!queue) return undefined;
  const read = async () => (await readQueue(backend, queue)).entryOf(first);
  let entry = await read();
  if (entry?.state !== 'queued') return undefined;

  requirePerson(backend);
  const temporal = await backend.connect('worker');
  await temporal.call('signalWorkflowExecution', {
    workflowExecution: { workflowId: queue.workflowId },
    signalName: WITHDRAW_SIGNAL,
    input: { payloads: [encode(first)] },
    requestId: randomUUID(),
  });
  const deadline = Date.now() + PATIENCE_MS;
  while (entry?.state === 'queued' && Date.now() < deadline) {
    await sleep(POLL_MS);
    entry = await read();
  }
  if (entry?.state === 'landed' || entry?.state === 'synced') {
    throw new QuintetError(`It is too late: ${entry.text}`, `See: quintet status ${id}`);
  }
  // It would spend turns on a landing that nobody wants.
  const resolver = entry?.run && (await findRun(backend, entry.run))?.status;
  if (resolver && !hasEnded(resolver)) {
    const workflowExecution = { workflowId: resolver.id };
    await temporal.call('requestCancelWorkflowExecution', { workflowExecution });
  }
  const decision = entry?.state === 'queued' ? 'queued' : 'taken';
  return { ...(await statusOfTree(backend, id)), decision };
}
