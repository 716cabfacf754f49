// Sorts the changes in a work checkout by when they were made.
import { randomUUID } from 'node:crypto';
import { lstatSync, rmSync } from 'node:fs';
import path from 'node:path';
import { changesSince, type IndexEntries, writeEntries } from '../snapshot/index-entries.js';
import type { Untouched, WorkCheckout } from './work-checkout.js';

/** No program can set a file's ctime back. A deletion shows in that of the folder. */
function changedAt(file: string): number {
  try {
    return lstatSync(file).ctimeMs;
  } catch {
    return changedAt(path.dirname(file));
  }
}

async function treeWith({ repo, stateDir }: WorkCheckout, tree: string, changes: IndexEntries) {
  if (changes.size === 0) return tree;
  const index = path.join(stateDir, `index.${randomUUID()}`);
  const git = repo.git.with({ env: { GIT_INDEX_FILE: index } });
  try {
    await git(['read-tree', tree]);
    await writeEntries(git, changes);
    return await git(['write-tree']);
  } finally {
    rmSync(index, { force: true });
  }
}

/**
 * Of what differs between `before` and `now`: the files that changed at `since` or later, whether
 * any changed earlier, and the tree and ignored files of `before` with only the later changes.
 */
export async function laterEdits(
  work: WorkCheckout,
  before: Untouched,
  now: Untouched,
  since: number,
) {
  const isLater = (file: string) => changedAt(path.join(work.dir, file)) >= since;
  const changes = await changesSince(work.repo.git, before.checkpoint.tree, now.checkpoint.tree);
  const known = new Set(before.ignored);
  const ignored = now.ignored.filter((file) => !known.has(file));
  const later = new Map(
    [...changes].filter(([file]) => isLater(file)).map(([file, to]) => [file, to.now]),
  );
  const laterIgnored = ignored.filter(isLater);
  return {
    files: [...later.keys(), ...laterIgnored],
    anyEarlier: later.size < changes.size || laterIgnored.length < ignored.length,
    tree: await treeWith(work, before.checkpoint.tree, later),
    ignored: [...before.ignored, ...laterIgnored],
  };
}
