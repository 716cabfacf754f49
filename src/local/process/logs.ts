// A service appends straight to its log, so that no pipe or third process can take it down.
import { closeSync, openSync, readSync, truncateSync, writeFileSync } from 'node:fs';
import { sizeOf } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { readRecord, type Recorded } from '../records.js';

export const MAX_LOG_BYTES = 5 * 1024 * 1024;

export function logOf(home: Home, service: Recorded): string {
  return home.path('logs', `${service}.log`);
}

/** The last `limit` bytes of what follows `offset`. */
export function readTail(log: string, offset: number, limit: number): Buffer {
  const size = sizeOf(log);
  const tail = Buffer.alloc(Math.max(0, Math.min(limit, size - offset)));
  if (tail.length === 0) return tail;
  const fd = openSync(log, 'r');
  try {
    return tail.subarray(0, readSync(fd, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(fd);
  }
}

/** Moves the end of a full log to `NAME.1`, and empties it under its writer. */
export function trimLog(log: string): void {
  if (sizeOf(log) <= MAX_LOG_BYTES) return;
  writeFileSync(`${log}.1`, readTail(log, 0, MAX_LOG_BYTES), { mode: 0o600 });
  truncateSync(log);
}

/** Keeps the logs bounded. Cheap enough for every command, and for a timer in the worker. */
export function trimLogs(home: Home): void {
  for (const service of ['server', 'worker', 'watchdog'] as const) {
    // A start is judged by what it writes.
    if (readRecord(home, service)?.phase !== 'starting') trimLog(logOf(home, service));
  }
}
