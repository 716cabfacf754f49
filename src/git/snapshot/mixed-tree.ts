// Builds a tree from parts of others, with no checkout.
import path from 'node:path';
import { withTemporaryDir } from '../../store/files.js';
import type { Git } from '../git.js';
import {
  changesSince,
  type IndexEntries,
  PLAIN,
  readIndex,
  writeEntries,
} from './index-entries.js';

async function editTree(git: Git, tree: string, edit: (index: Git) => Promise<IndexEntries>) {
  return withTemporaryDir('index', async (dir) => {
    const index = git.with({
      env: { GIT_INDEX_FILE: path.join(dir, 'index') },
      config: { 'core.splitIndex': 'false', 'core.sparseCheckout': 'false' },
    });
    await index(['read-tree', tree]);
    await writeEntries(index, await edit(index));
    return index(['write-tree']);
  });
}

/** `tree` with these entries. One whose mode is all zeros removes its file. */
export async function withEntries(git: Git, tree: string, changes: IndexEntries): Promise<string> {
  return changes.size === 0 ? tree : editTree(git, tree, async () => changes);
}

/** `tree`, in which each file that `takes` is as `donor` has it, or gone if that has none. */
export async function withFilesFrom(
  git: Git,
  tree: string,
  donor: string,
  takes: (file: string) => boolean,
): Promise<string> {
  const taken = [...(await changesSince(git, tree, donor))].filter(([file]) => takes(file));
  return withEntries(git, tree, new Map(taken.map(([file, { now }]) => [file, now])));
}

export async function withTexts(git: Git, tree: string, texts: Map<string, string>) {
  if (texts.size === 0) return tree;
  return editTree(git, tree, async (index) => {
    const [present, written]: [IndexEntries, IndexEntries] = [await readIndex(index), new Map()];
    for (const [file, input] of texts) {
      const id = await git(['hash-object', '-w', '--stdin'], { input });
      written.set(file, { id, mode: present.get(file)?.mode ?? PLAIN });
    }
    return written;
  });
}
