// Sorts the changes in a work checkout by when they were made.
import { lstatSync } from 'node:fs';
import path from 'node:path';
import { changesSince } from '../snapshot/index-entries.js';
import { withEntries } from '../snapshot/mixed-tree.js';
import type { Untouched, WorkCheckout } from './work-checkout.js';

/** No program can set a file's ctime back. A deletion shows in that of the folder. */
function changedAt(file: string): number {
  try {
    return lstatSync(file).ctimeMs;
  } catch {
    return changedAt(path.dirname(file));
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
    tree: await withEntries(work.repo.git, before.checkpoint.tree, later),
    ignored: [...before.ignored, ...laterIgnored],
  };
}
