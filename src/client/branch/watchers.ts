// The watchers of pull requests: what they have published, and what a person can tell them.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { runEnvironment } from '../../domain/environment.js';
import { codeOf, InputError, NOT_FOUND } from '../../domain/errors.js';
import { forgeOf } from '../../domain/forge/forge.js';
import { isWatched } from '../../domain/landing/delivery.js';
import { type PublishedWatch, WATCH_MEMO } from '../../domain/pulls/watch.js';
import { hasEnded, type RunStatus } from '../../domain/run/status.js';
import { saveWatcherEnvironment, watcherId } from '../../store/watchers.js';
import { type Signals, STOP_WATCHING_SIGNAL } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { findRun } from '../reading/find-run.js';
import { decode, encode, type ExecutionInfo } from '../transport/transport.js';

export type FoundWatch = PublishedWatch & { workflowId: string };

const POLL_MS = 100;
const PATIENCE_MS = { embedded: 60_000, external: 15_000 };

function watchIn({ execution, status, memo }: ExecutionInfo): FoundWatch | undefined {
  const published = decode<PublishedWatch>(memo?.fields?.[WATCH_MEMO]);
  if (!published) return undefined;
  const wasEnded = !/RUNNING|CONTINUED/.test(status) && isWatched(published.delivery);
  const { workflowId } = execution;
  return { ...published, workflowId, ...(wasEnded && { delivery: null, gates: [] }) };
}

/** The latest watcher of a pull request, whichever run began it. */
export async function watchAt(backend: Backend, url: string): Promise<FoundWatch | undefined> {
  if (backend.isEmpty()) return undefined;
  const temporal = await backend.connect('server');
  const found = await temporal
    .call('describeWorkflowExecution', { execution: { workflowId: watcherId(url) } })
    .catch((error: unknown) => {
      if (codeOf(error) === NOT_FOUND) return undefined;
      throw error;
    });
  return found && watchIn(found.workflowExecutionInfo);
}

/** The watcher that this run, or the run that it follows, has begun. */
export async function watchOf(backend: Backend, status: RunStatus, read = watchAt) {
  const forge = forgeOf(status);
  const url =
    forge?.watched && !status.parent && (forge.pullRequest ?? (forge.addsTo && forge.source));
  const watch = url ? await read(backend, url) : undefined;
  return watch?.first === (status.first ?? status.id) ? watch : undefined;
}

/** Undefined unless its pull request is being watched now. */
export async function liveWatchOf(backend: Backend, status: RunStatus) {
  const watch = hasEnded(status) ? await watchOf(backend, status) : undefined;
  return isWatched(watch?.delivery) ? watch : undefined;
}

/** A watcher's gate is shown once, on the run that began it. */
export async function withWatch(backend: Backend, status: RunStatus, watch: FoundWatch) {
  let { delivery } = watch;
  const run = delivery?.run ? (await findRun(backend, delivery.run))?.status : undefined;
  if (delivery && (run?.state === 'waiting' || run?.state === 'paused')) {
    const text = `${run.id} waits for you: quintet watch ${run.id}`;
    delivery = { ...delivery, state: 'waiting', text };
  }
  return { ...status, delivery, gates: status.id === watch.first ? watch.gates : status.gates };
}

export async function requireUnwatched(backend: Backend, url: string): Promise<void> {
  const watch = await watchAt(backend, url);
  if (!watch || !isWatched(watch.delivery)) return;
  throw new InputError(
    `${url} is watched already, for the run ${watch.first}.`,
    `Ask for more with \`quintet follow-up ${watch.first} "TEXT"\`, or stop that with \`quintet cancel ${watch.first}\`.`,
  );
}

/** Sends a signal, and waits until `isTaken` of what the watcher publishes. */
async function tell(
  backend: Backend,
  status: RunStatus,
  { workflowId, name, argument }: { workflowId: string; name: string; argument: object },
  isTaken: (watch?: FoundWatch) => boolean,
): Promise<'taken' | 'queued'> {
  const temporal = await backend.connect('worker');
  await temporal.call('signalWorkflowExecution', {
    workflowExecution: { workflowId },
    signalName: name,
    input: { payloads: [encode(argument)] },
    requestId: randomUUID(),
  });
  const deadline = Date.now() + PATIENCE_MS[backend.embedded ? 'embedded' : 'external'];
  while (!isTaken(await liveWatchOf(backend, status))) {
    if (Date.now() > deadline) return 'queued';
    await sleep(POLL_MS);
  }
  return 'taken';
}

export function answerWatch(
  backend: Backend,
  { status, watch }: { status: RunStatus; watch: FoundWatch },
  { gate, choice }: Signals['answerGate'],
) {
  const { home, env } = backend.options;
  if (choice === 'continue' && !backend.isElsewhere(status)) {
    saveWatcherEnvironment(home, watch.first, runEnvironment(env));
  }
  const signal = { workflowId: watch.workflowId, name: 'answerGate', argument: { gate, choice } };
  return tell(backend, status, signal, (now) => !now?.gates.some(({ id }) => id === gate));
}

export function stopWatch(backend: Backend, status: RunStatus, { workflowId }: FoundWatch) {
  const signal = { workflowId, name: STOP_WATCHING_SIGNAL, argument: {} };
  return tell(backend, status, signal, (now) => !now);
}
