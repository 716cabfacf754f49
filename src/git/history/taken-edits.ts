// A run that started with --dirty has committed edits that the person's checkout still holds. Git
// would refuse to fast-forward over them.
import { cpSync, existsSync, lstatSync, mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Git } from '../git.js';
import type { Repository } from '../repository.js';
import { removeEntries } from '../snapshot/index-entries.js';
import { withFilesFrom } from '../snapshot/mixed-tree.js';

async function onCopyOfIndex<T>(git: Git, work: (draft: Git) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(path.join(os.tmpdir(), 'quintet-index-'));
  try {
    const index = await git(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
    const env = { GIT_INDEX_FILE: path.join(dir, 'index') };
    cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    return await work(git.with({ env, config: { 'core.splitIndex': 'false' } }));
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Git refuses to update a path that has become a folder. */
async function stage(git: Git, dir: string, files: string[]): Promise<void> {
  const isFolder = (file: string) =>
    existsSync(path.join(dir, file)) && lstatSync(path.join(dir, file)).isDirectory();
  await removeEntries(git, files.filter(isFolder));
  const input = files.flatMap((file) => (isFolder(file) ? [] : `${file}\0`)).join('');
  if (input) {
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
  }
}

/** Both the run and the move must have changed a file, so no edit that the run dropped is lost. */
async function inTheWay(repo: Repository, snapshot: string, from: string, to: string) {
  const [taken, uncommitted, moving] = await Promise.all([
    repo.changedPaths(`${snapshot}^`, snapshot),
    repo.changedPaths(from, snapshot),
    repo.changedPaths(from, to),
  ]);
  const others = [new Set(uncommitted), new Set(moving)];
  return taken.filter((file) => others.every((each) => each.has(file)));
}

/**
 * Gives each file that is still as in `snapshot` the content that it has in `to`, and stages it.
 * If another edit stands in the way of the move, it rejects and changes nothing. Safe to repeat.
 */
export async function replaceTakenEdits(
  repo: Repository,
  git: Git,
  { dir, snapshot, from, to }: { dir: string; snapshot: string; from: string; to: string },
): Promise<void> {
  if ((await repo.find(snapshot)) === 'missing') return;
  // The fast-forward will be refused, and what is staged would go into the person's merge.
  for (const name of ['MERGE_HEAD', 'CHERRY_PICK_HEAD']) {
    if (await git(['rev-parse', '--quiet', '--verify', name], { allow: [1] })) return;
  }
  const candidates = await inTheWay(repo, snapshot, from, to);
  if (candidates.length === 0) return;

  const differing = await onCopyOfIndex(git, async (draft) => {
    await stage(draft, dir, candidates);
    return new Set(await repo.changedPaths(snapshot, await draft(['write-tree'])));
  });
  const same = candidates.filter((file) => !differing.has(file));
  if (same.length === 0) return;

  const isSame = new Set(same);
  const withThose = (donor: string) => withFilesFrom(git, from, donor, (file) => isSame.has(file));
  const [before, after] = await Promise.all([withThose(snapshot), withThose(to)]);
  await onCopyOfIndex(git, async (draft) => {
    await stage(draft, dir, same);
    await draft(['update-index', '-q', '--refresh']);
    await draft(['read-tree', '--dry-run', '-m', '-u', before, to]);
  });
  await stage(git, dir, same);
  // It looks at each file once more, in case an editor has just saved one.
  await git(['read-tree', '-m', '-u', before, after], { finishes: true });
}
