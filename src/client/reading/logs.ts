import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded, type RunStatus } from '../../domain/run/status.js';
import { FoundSecrets } from '../../store/found-secrets.js';
import { removedOf } from '../../store/removal.js';
import { type LogEntry, logFile, LogReader } from '../../store/run-log.js';
import type { Backend } from '../backend.js';
import { requireRun } from './find-run.js';

const POLL_MS = { here: 300, remote: 3000 };

interface Source {
  read(status: RunStatus): AsyncGenerator<LogEntry>;
  close?(): Promise<void>;
}

export async function* logsOf(
  backend: Backend,
  id: string,
  { follow, signal }: { follow?: boolean; signal?: AbortSignal },
): AsyncGenerator<LogEntry> {
  let { status, historyLength } = await requireRun(backend, id);
  const remote = backend.isElsewhere(status);
  const source: Source = remote
    ? await (await import('./remote-runs.js')).remoteLog(backend)
    : new LogReader(logFile(backend.options.home, id));
  // An agent may have printed a secret before the scan found it in the change.
  async function* read(): AsyncGenerator<LogEntry> {
    const { hide } = new FoundSecrets(backend.options.home, id);
    for await (const entry of source.read(status)) yield { ...entry, text: hide(entry.text) };
  }
  try {
    const at = removedOf(backend.options.home, id)?.logs;
    const text = `The log up to ${at?.slice(0, 10)} was removed by gc. \`quintet show ${id}\` has the run's record.`;
    if (at) yield { at, source: 'quintet', type: 'text', text };
    yield* read();
    while (follow && !hasEnded(status) && !signal?.aborted) {
      await sleep(POLL_MS[remote ? 'remote' : 'here']);
      const before = historyLength;
      ({ status, historyLength } = await requireRun(backend, id));
      // A run may wait at a gate for days, and each remote read is a git fetch.
      const idle = remote && status.state !== 'running' && historyLength === before;
      if (!idle) yield* read();
    }
  } finally {
    await source.close?.();
  }
}
