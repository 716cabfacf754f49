// Sorts the changes in a work checkout by when they were made.
import { randomUUID } from 'node:crypto';
import { lstatSync, rmSync } from 'node:fs';
import path from 'node:path';
import { entries } from '../git.js';
import type { Untouched, WorkCheckout } from './work-checkout.js';

/** No program can set a file's ctime back. A deletion shows in that of the folder. */
function changedAt(file: string): number {
  try {
    return lstatSync(file).ctimeMs;
  } catch {
    return changedAt(path.dirname(file));
  }
}

/** `tree` with the entries that `git update-index --index-info` takes. */
async function treeWith(work: WorkCheckout, tree: string, changes: string[]): Promise<string> {
  // Given no input, git would wait for some.
  if (changes.length === 0) return tree;
  const env = { GIT_INDEX_FILE: path.join(work.stateDir, `index.${randomUUID()}`) };
  try {
    await work.repo.git(['read-tree', tree], { env });
    const input = changes.map((entry) => `${entry}\0`).join('');
    await work.repo.git(['update-index', '-z', '--index-info'], { env, input });
    return await work.repo.git(['write-tree'], { env });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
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
  const trees = [before.checkpoint.tree, now.checkpoint.tree];
  const fields = entries(await work.repo.git(['diff-tree', '-r', '-z', '--raw', ...trees]));
  const changes = fields.flatMap((field, index) => {
    const [, mode, , object] = field.split(' ');
    const file = fields[index + 1] ?? '';
    return index % 2 === 0 ? { file, entry: `${mode} ${object}\t${file}` } : [];
  });
  const known = new Set(before.ignored);
  const ignored = now.ignored.filter((file) => !known.has(file));
  const later = changes.filter(({ file }) => isLater(file));
  const laterIgnored = ignored.filter(isLater);
  return {
    files: [...later.map(({ file }) => file), ...laterIgnored],
    anyEarlier: later.length < changes.length || laterIgnored.length < ignored.length,
    tree: await treeWith(
      work,
      before.checkpoint.tree,
      later.map(({ entry }) => entry),
    ),
    ignored: [...before.ignored, ...laterIgnored],
  };
}
