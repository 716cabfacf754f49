// Keeps `gc` and a run that is just starting or resuming apart. `gc` names a folder and then asks
// whether its run has ended. An activity's run is open before it looks for that name. So one of the
// two always sees the other.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJson, writeJson } from '../store/files.js';
import type { Home } from '../store/home.js';
import { isHeld, withLock, withMark } from './process/lock.js';

const POLL_MS = 50;

const lockOf = (home: Home) => home.path('gc', 'lock');
const noteOf = (home: Home) => home.path('gc', 'removing.json');
/** A mirror that is being made has its name and an ending. */
const markOf = (home: Home, mirror: string) =>
  home.path('gc', 'using', path.basename(mirror).replace(/\..*/, ''));

/** One process at a time removes anything in a home. */
export const collecting = <T>(home: Home, work: () => Promise<T>) => withLock(lockOf(home), work);

/** Call it while `collecting`. */
export async function whileRemoving(home: Home, folder: string, work: () => Promise<void>) {
  writeJson(noteOf(home), folder);
  try {
    await work();
  } finally {
    rmSync(noteOf(home), { force: true });
  }
}

/** Waits while a live process removes anything in one of these folders. */
export async function waitForRemoval(home: Home, folders: string[]): Promise<void> {
  while (folders.includes(readJson<string>(noteOf(home)) ?? '') && isHeld(lockOf(home))) {
    await sleep(POLL_MS);
  }
}

/** For a command that works in a mirror before there is an open run that would keep it. */
export function whileUsingMirror<T>(home: Home, mirror: string, work: () => Promise<T>) {
  return withMark(markOf(home, mirror), () => waitForRemoval(home, [mirror]).then(work));
}

/** Ask this first, and for open runs second: the command starts its run before it lets go. */
export const isMirrorInUse = (home: Home, mirror: string) => isHeld(markOf(home, mirror));
