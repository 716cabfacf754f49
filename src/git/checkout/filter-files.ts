// Filters such as git-crypt and transcrypt keep their keys and scripts in the git directory, and look
// for them in that of the checkout in which they run.
import { cpSync, lstatSync, readdirSync } from 'node:fs';
import path from 'node:path';

/** Entries that belong to no filter: git's own, and the stores of large files. */
const NOT_A_FILTERS =
  /^(objects|refs|reftable|logs|hooks|info|branches|remotes|modules|worktrees|common|commondir|gitdir|config.*|description|index|sharedindex\..*|packed-refs|shallow|sequencer|rebase-.*|rr-cache|gc\..*|fsmonitor.*|lfs|annex|svn|[A-Z_]+|.*\.lock)$/;

/** A key is small. What is larger is some tool's cache. */
const MOST = { bytes: 2 ** 20, files: 200 };

function isSmall(top: string): boolean {
  const pending = [top];
  let bytes = 0;
  for (const file of pending) {
    const stat = lstatSync(file, { throwIfNoEntry: false });
    if (stat?.isDirectory()) {
      pending.push(...readdirSync(file).map((name) => path.join(file, name)));
    } else if (stat?.isFile() || stat?.isSymbolicLink()) bytes += stat.size;
    else return false;
    if (bytes > MOST.bytes || pending.length > MOST.files) return false;
  }
  return true;
}

/** Copies, because through a link `git-crypt lock` in a checkout would delete the user's key. */
export function copyFilterFiles(from: string, to: string): void {
  for (const name of readdirSync(from)) {
    if (NOT_A_FILTERS.test(name) || !isSmall(path.join(from, name))) continue;
    cpSync(path.join(from, name), path.join(to, name), { recursive: true });
  }
}
