// The server neither migrates a database nor repairs one whose creation was interrupted.
import { existsSync, rmSync } from 'node:fs';
import { readJson, writeJson } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { DATABASE_FILE } from '../records.js';

/** A database that is being created has never been offered to a command, so it holds no run. */
type Origin = { state: 'creating' } | { state: 'made'; serverVersion: string };

const originFile = (home: Home) => home.path('server', 'origin.json');

/** The server version that made the database. Undefined until it is complete. */
export function databaseVersion(home: Home): string | undefined {
  const origin = readJson<Origin>(originFile(home));
  const isComplete = origin?.state === 'made' && existsSync(home.path(DATABASE_FILE));
  return isComplete ? origin.serverVersion : undefined;
}

/** Clears the way when there is no database, or half of one. Call it while no server runs. */
export function prepareDatabase(home: Home): void {
  const file = home.path(DATABASE_FILE);
  if (existsSync(file) && readJson<Origin>(originFile(home))?.state !== 'creating') return;
  writeJson(originFile(home), { state: 'creating' } satisfies Origin);
  for (const suffix of ['-wal', '-shm', '-journal', '']) rmSync(file + suffix, { force: true });
}

export function completeDatabase(home: Home, serverVersion: string): void {
  writeJson(originFile(home), { state: 'made', serverVersion } satisfies Origin);
}

/** The schema changes between minor versions only. */
export function sharesSchema(a: string, b: string): boolean {
  const series = (version: string) => version.split('.', 2).join('.');
  return series(a) === series(b);
}
