// Follows a run through a long poll on its history, so that news arrives at once and costs nothing idle.
import { setTimeout as sleep } from 'node:timers/promises';
import { QuintetError } from '../../domain/errors.js';
import { withCurrentChoices } from '../../domain/gates/gate.js';
import { hasEnded, type RunEvent, type RunStatus } from '../../domain/run/status.js';
import type { Backend } from '../backend.js';
import { historyOf } from './history.js';
import { requireRun } from '../reading/find-run.js';
import { statusOfTree } from '../reading/status.js';
import { recordBefore } from './run-record.js';

export type RunUpdate =
  /** `past`: it happened before following began. */
  { type: 'event'; event: RunEvent; past: boolean } | { type: 'status'; status: RunStatus };

const WATCHDOG_MS = 1000;
const RECONNECT_MS = 500;
const RECONNECTS = 20;

/** Yields the events so far, then each new event and status, until the run ends or `signal` aborts.
 * While a lead is `running`, its status comes without its tree. */
export async function* follow(
  backend: Backend,
  id: string,
  signal?: AbortSignal,
): AsyncGenerator<RunUpdate> {
  const { status, execution, historyLength } = await requireRun(backend, id);
  const need = hasEnded(status) ? 'server' : 'worker';
  await backend.connect(need);

  const done = new AbortController();
  const stop = signal ? AbortSignal.any([signal, done.signal]) : done.signal;
  const watchdog = setInterval(() => {
    if (need === 'worker') backend.revive().catch((error: unknown) => done.abort(error));
  }, WATCHDOG_MS);

  let at = { execution, seen: 0, pastUntil: historyLength };
  let latest: RunStatus | undefined;
  let leading = status.subIssues.length > 0 || status.attempts !== undefined;
  let failures = 0;
  /** One execution. Returns the next, if the run continued as new. */
  async function* read(): AsyncGenerator<RunUpdate, string | undefined> {
    const temporal = await backend.connect('server');
    let next: string | undefined;
    for await (const page of historyOf(temporal, { workflowId: id, runId: at.execution }, stop)) {
      // A page that is only read again proves nothing: what failed may come after it.
      if ((page.at(-1)?.position ?? Infinity) > at.seen) failures = 0;
      next ??= page.at(-1)?.next;
      for (const { position, input, records, status } of page) {
        if (position <= at.seen) continue;
        if (input?.continued && at.execution === execution) {
          const { events } = await recordBefore(temporal, id, input);
          for (const event of events) yield { type: 'event', event, past: true };
        }
        if (status) latest = { ...status, gates: status.gates.map(withCurrentChoices) };
        leading ||= latest?.stage === 'delegate';
        for (const record of records) {
          if (record.type !== 'event') continue;
          yield { type: 'event', event: record.event, past: position <= at.pastUntil };
        }
        at.seen = position;
      }
      if (!latest || at.seen < at.pastUntil || hasEnded(latest)) continue;
      // Only a lead that seems to need a person is worth reading with its whole tree.
      const whole = latest.state !== 'running' && leading;
      yield { type: 'status', status: whole ? await statusOfTree(backend, id) : latest };
      latest = undefined;
    }
    return next;
  }

  try {
    for (;;) {
      try {
        for (let next; (next = yield* read());) at = { execution: next, seen: 0, pastUntil: 0 };
        yield { type: 'status', status: await statusOfTree(backend, id) };
        return;
      } catch (error) {
        if (signal?.aborted) return;
        done.signal.throwIfAborted();
        if (error instanceof QuintetError || ++failures > RECONNECTS) throw error;
        await sleep(RECONNECT_MS);
        await backend.revive();
      }
    }
  } finally {
    clearInterval(watchdog);
    done.abort();
  }
}

/** Resolves once the run has ended, or cannot move without a person, or `signal` aborts. */
export async function waitFor(
  backend: Backend,
  id: string,
  onUpdate?: (update: RunUpdate) => void,
  signal?: AbortSignal,
): Promise<RunStatus> {
  for await (const update of follow(backend, id, signal)) {
    onUpdate?.(update);
    if (update.type === 'status' && update.status.state !== 'running') return update.status;
  }
  return statusOfTree(backend, id);
}
