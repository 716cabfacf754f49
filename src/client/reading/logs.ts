import { setTimeout as sleep } from 'node:timers/promises';
import { roundAt } from '../../domain/review/events.js';
import { hasEnded, type RunStatus } from '../../domain/run/status.js';
import { FoundSecrets } from '../../store/found-secrets.js';
import { removedOf } from '../../store/removal.js';
import { type LogEntry, logFile, LogReader } from '../../store/run-log.js';
import type { Backend } from '../backend.js';
import type { RecordCache } from '../history/record-cache.js';
import type { RunRecord } from '../history/run-record.js';
import { requireRun } from './find-run.js';

const POLL_MS = { here: 300, remote: 3000 };

interface Source {
  read(status: RunStatus): AsyncGenerator<LogEntry>;
  close?(): Promise<void>;
}

export interface LogOptions {
  follow?: boolean;
  signal?: AbortSignal;
  /** Only what was printed in this round. 0 is before the first. */
  round?: number;
  /** Only what this role or check printed. */
  source?: string;
}

/** Takes a log's entries in order. A command's output belongs to the round in which it began. */
function roundReader() {
  const commands = new Map<string, number | undefined>();
  return ({ at, source, type }: LogEntry, events: RunRecord['events'], status: RunStatus) => {
    if (type === 'output' && commands.has(source)) return commands.get(source);
    // What comes after the run's end is its landing.
    const round = roundAt(events, at) ?? (hasEnded(status) ? undefined : status.round);
    if (type === 'action') commands.set(source, round);
    return round;
  };
}

export async function* logsOf(
  backend: Backend,
  records: RecordCache,
  id: string,
  { follow, signal, ...only }: LogOptions,
): AsyncGenerator<LogEntry> {
  let snapshot = await requireRun(backend, id);
  const remote = backend.isElsewhere(snapshot.status);
  const source: Source = remote
    ? await (await import('./remote-runs.js')).remoteLog(backend)
    : new LogReader(logFile(backend.options.home, id));
  const roundOf = roundReader();
  let events: RunRecord['events'] = [];
  let eventsReadAt = '';

  async function isWanted(entry: LogEntry): Promise<boolean> {
    if (only.source !== undefined && entry.source !== only.source) return false;
    if (only.round === undefined) return true;
    // A round may have begun since the events were read.
    if (entry.at > eventsReadAt) {
      eventsReadAt = new Date().toISOString();
      snapshot = await requireRun(backend, id);
      ({ events } = await records.read(await backend.connect('server'), snapshot));
    }
    return roundOf(entry, events, snapshot.status) === only.round;
  }
  // An agent may have printed a secret before the scan found it in the change.
  async function* read(): AsyncGenerator<LogEntry> {
    const { hide } = new FoundSecrets(backend.options.home, id);
    for await (const entry of source.read(snapshot.status)) {
      if (await isWanted(entry)) yield { ...entry, text: hide(entry.text) };
    }
  }
  try {
    const at = removedOf(backend.options.home, id)?.logs;
    const text = `The log up to ${at?.slice(0, 10)} was removed by gc. \`quintet show ${id}\` has the run's record.`;
    if (at) yield { at, source: 'quintet', type: 'text', text };
    let last = snapshot;
    yield* read();
    while (follow && !hasEnded(last.status) && !signal?.aborted) {
      await sleep(POLL_MS[remote ? 'remote' : 'here']);
      const before = last.historyLength;
      last = snapshot = await requireRun(backend, id);
      // A run may wait at a gate for days, and each remote read is a git fetch.
      const idle = remote && last.status.state !== 'running' && last.historyLength === before;
      if (!idle) yield* read();
    }
  } finally {
    await source.close?.();
  }
}
