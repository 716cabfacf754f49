// Removing what `gc` frees, and telling a run's readers that it is gone.
import { hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { chmod, lstat, readdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { codeOf } from '../domain/errors.js';
import type { Removed } from '../domain/upkeep/retention.js';
import { readJson, writeJson } from './files.js';
import type { Home } from './home.js';

async function makeWritable(dir: string): Promise<void> {
  await chmod(dir, 0o700);
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(path.join(dir, entry.name));
  }
}

/** Follows no link, and takes read-only folders too, such as Go makes for its modules. */
export async function removeTree(target: string): Promise<void> {
  try {
    await rm(target, { recursive: true, force: true });
  } catch (error) {
    const isDenied = codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
    if (!isDenied || !(await lstat(target)).isDirectory()) throw error;
    // The first attempt may still be removing other folders.
    await makeWritable(target).catch((other: unknown) => {
      if (codeOf(other) !== 'ENOENT') throw other;
    });
    await rm(target, { recursive: true, force: true });
  }
}

const LEFTOVER = '.removing-';

export const isLeftover = (name: string) => name.startsWith(LEFTOVER);

/** A new name in `dir` for something to remove. If that is cut short, `gc` finishes it. */
export const leftoverIn = (dir: string) => path.join(dir, LEFTOVER + randomUUID());

/** Takes an entry from its users in one step, so that none finds half of it. Returns where it is now. */
export async function renameAway(entry: string, to = path.dirname(entry)): Promise<string> {
  const away = leftoverIn(to);
  await rename(entry, away);
  return away;
}

/** Retention goes by the time of what runs share. */
export function noteUse(entry: string): void {
  try {
    utimesSync(entry, new Date(), new Date());
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/** In the folder of an eval, and of each of its trials: the git directory in which it works. */
export const OWN_REPOSITORY = 'repository.git';

/** The folder with the sandbox's caches for one repository. */
export function cachesOf(home: Home, gitDir: string): string {
  return home.path('caches', hash('sha256', gitDir).slice(0, 16));
}

const noteFile = (home: Home, runId: string) => home.run(runId, 'removed.json');

export const removedOf = (home: Home, runId: string) => readJson<Removed>(noteFile(home, runId));

export function noteRemoved(home: Home, runId: string, kind: keyof Removed): void {
  // A folder would pass for a run that this host has.
  if (!existsSync(home.run(runId))) return;
  writeJson(noteFile(home, runId), { ...removedOf(home, runId), [kind]: new Date().toISOString() });
}

/** Outlasts the run's folder and its history. */
export function noteForgotten(home: Home, runId: string): void {
  mkdirSync(home.path('forgotten'), { recursive: true });
  writeFileSync(home.path('forgotten', runId), '');
}

export const clearForgotten = (home: Home, runId: string) =>
  removeTree(home.path('forgotten', runId));

export const wasForgotten = (home: Home, runId: string) =>
  existsSync(home.path('forgotten', runId));
