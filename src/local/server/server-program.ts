// Chooses the Temporal CLI that may open a home's database.
import { existsSync, statSync } from 'node:fs';
import { QuintetError } from '../../domain/errors.js';
import { readJson, writeJson } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { databaseVersion, sharesSchema } from './database.js';
import type { LocalOptions } from '../options.js';
import { readRecord } from '../records.js';
import { findTemporal, pinnedTemporal } from './temporal-binary.js';
import { askTemporal, type TemporalFacts } from './temporal-facts.js';
import { PINNED } from './temporal-release.js';

export interface ServerProgram extends TemporalFacts {
  file: string;
}

const cacheFileOf = (home: Home) => home.path('services', 'temporal.json');

/** The CLI that the server was last started with, if it is still there. */
export function lastProgram(home: Home): string | undefined {
  const file =
    readRecord(home, 'server')?.program ?? readJson<ServerProgram>(cacheFileOf(home))?.file;
  return file && existsSync(file) ? file : undefined;
}

/** Asking takes half a second of every recovery, so the answer is kept while the file is the same. */
async function describe(file: string, { home, env }: LocalOptions): Promise<ServerProgram> {
  const { size, mtimeMs, ino } = statSync(file);
  const stamp = [file, size, mtimeMs, ino].join(' ');
  const cacheFile = cacheFileOf(home);
  const known = readJson<ServerProgram & { stamp: string }>(cacheFile);
  if (known?.stamp === stamp) return known;
  const program = { file, ...(await askTemporal(file, env)) };
  writeJson(cacheFile, { ...program, stamp });
  return program;
}

export async function chooseProgram(options: LocalOptions): Promise<ServerProgram> {
  const { home, env } = options;
  const found = await describe(await findTemporal(options), options);
  const made = databaseVersion(home);
  if (!made || sharesSchema(made, found.serverVersion)) return found;
  // A package manager has upgraded the one on PATH.
  if (!env.QUINTET_TEMPORAL_BIN && sharesSchema(made, PINNED.server)) {
    return describe(await pinnedTemporal(options), options);
  }
  throw new QuintetError(
    `Temporal server ${made} made this home's database, and ${found.file} has server ${found.serverVersion}, which cannot migrate it.`,
    `Set QUINTET_TEMPORAL_BIN to a Temporal CLI whose \`--version\` says Server ${made}. ` +
      `Or move ${home.path('server')} away, to start with no runs; their branches stay.`,
  );
}
