// A lock between processes that is free the moment its holder dies, and never before. A lock that
// goes stale by age would make a restart wait, and would be taken from a holder that is suspended.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../domain/errors.js';
import { makePrivateDir } from '../../store/files.js';
import { type Instance, instanceOf, isRunning } from './instance.js';

const POLL_MS = 25;
const LONG_WAIT_MS = 5000;

/** The lock is a folder with one file that names the holder. Only an empty folder can be replaced. */
function take(lock: string, ticket: string): boolean {
  const draft = `${lock}.${ticket}`;
  mkdirSync(draft);
  writeFileSync(path.join(draft, ticket), '');
  try {
    renameSync(draft, lock);
    return true;
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Removes a dead holder's ticket by its name, so a slow waiter cannot remove a live one's. */
function liveHolder(lock: string): Instance | undefined {
  for (const ticket of readdirSync(lock)) {
    const [pid, birth = ''] = ticket.split('_');
    const holder = { pid: Number(pid), birth };
    if (isRunning(holder)) return holder;
    rmSync(path.join(lock, ticket), { force: true });
  }
  return undefined;
}

export const isHeld = (lock: string) => existsSync(lock) && liveHolder(lock) !== undefined;

function newTicket(): string {
  const { pid, birth } = instanceOf(process.pid);
  return [pid, birth, randomUUID()].join('_');
}

/** Holds `mark` while `work` lasts, beside any others who do. `isHeld` sees it. */
export async function withMark<T>(mark: string, work: () => Promise<T>): Promise<T> {
  const ticket = path.join(mark, newTicket());
  makePrivateDir(mark);
  writeFileSync(ticket, '');
  try {
    return await work();
  } finally {
    rmSync(ticket, { force: true });
  }
}

/** Does `work` alone. `onWait` hears once who holds the lock, when the wait is a long one. */
export async function withLock<T>(
  lock: string,
  work: () => Promise<T>,
  onWait?: (pid: number) => void,
): Promise<T> {
  const ticket = newTicket();
  makePrivateDir(lock);

  let tellAt = performance.now() + LONG_WAIT_MS;
  for (;;) {
    const holder = liveHolder(lock);
    if (!holder && take(lock, ticket)) break;
    if (holder && performance.now() > tellAt) {
      tellAt = Infinity;
      onWait?.(holder.pid);
    }
    await sleep(POLL_MS);
  }
  try {
    return await work();
  } finally {
    rmSync(path.join(lock, ticket), { force: true });
  }
}
