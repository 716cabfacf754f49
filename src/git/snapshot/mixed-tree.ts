// Builds a tree from parts of others, with no checkout.
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Git } from '../git.js';
import {
  changesSince,
  type IndexEntries,
  PLAIN,
  readIndex,
  writeEntries,
} from './index-entries.js';

async function editTree(git: Git, tree: string, edit: (index: Git) => Promise<IndexEntries>) {
  const dir = await mkdtemp(path.join(os.tmpdir(), 'quintet-index-'));
  try {
    const index = git.with({
      env: { GIT_INDEX_FILE: path.join(dir, 'index') },
      config: { 'core.splitIndex': 'false', 'core.sparseCheckout': 'false' },
    });
    await index(['read-tree', tree]);
    await writeEntries(index, await edit(index));
    return await index(['write-tree']);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** `tree`, in which each file that `takes` is as `donor` has it, or gone if that has none. */
export async function withFilesFrom(
  git: Git,
  tree: string,
  donor: string,
  takes: (file: string) => boolean,
): Promise<string> {
  const taken = [...(await changesSince(git, tree, donor))].filter(([file]) => takes(file));
  if (taken.length === 0) return tree;
  return editTree(git, tree, async () => new Map(taken.map(([file, { now }]) => [file, now])));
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
