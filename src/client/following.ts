// Follows a run through a long poll on its history, so that news arrives at once and costs nothing idle.
import { setTimeout as sleep } from 'node:timers/promises';
import { QuintetError } from '../domain/errors.js';
import { withCurrentChoices } from '../domain/gates/gate.js';
import { hasEnded, type RunEvent, type RunStatus } from '../domain/run/status.js';
import type { Backend } from './backend.js';
import { historyOf } from './history.js';
import { requireRun, statusOfTree } from './reading.js';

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

  let seen = 0;
  let latest: RunStatus | undefined;
  let leading = status.subIssues.length > 0;
  let failures = 0;
  async function* read(): AsyncGenerator<RunUpdate> {
    const temporal = await backend.connect('server');
    for await (const page of historyOf(temporal, { workflowId: id, runId: execution }, stop)) {
      failures = 0;
      for (const entry of page.filter(({ position }) => position > seen)) {
        if (entry.type === 'status') {
          latest = { ...entry.status, gates: entry.status.gates.map(withCurrentChoices) };
        }
        leading ||= latest?.stage === 'delegate';
        if (entry.type === 'event') {
          yield { type: 'event', event: entry.event, past: entry.position <= historyLength };
        }
      }
      seen = Math.max(seen, page.at(-1)?.position ?? 0);
      if (!latest || seen < historyLength || hasEnded(latest)) continue;
      // Only a lead that seems to need a person is worth reading with its whole tree.
      const whole = latest.state !== 'running' && leading;
      yield { type: 'status', status: whole ? await statusOfTree(backend, id) : latest };
      latest = undefined;
    }
  }

  try {
    for (;;) {
      try {
        yield* read();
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
