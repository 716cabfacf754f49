// A run that started with --dirty has committed edits that the person's checkout still holds. Git
// would refuse to fast-forward over them.
import { lstatSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../domain/errors.js';
import { lines } from '../../domain/text.js';
import type { Git } from '../git.js';
import type { Repository } from '../repository.js';
import { onCopyOfIndex } from '../snapshot/index-copy.js';
import { changesSince, removeEntries, writeEntries } from '../snapshot/index-entries.js';
import { withFilesFrom } from '../snapshot/mixed-tree.js';

export interface TakenEdits {
  /** The person's files, as a commit on the HEAD that they had. */
  snapshot: string;
  /** Keeps the index, if that holds a version of a file which nothing else does. */
  stagedRef: string;
}

/** Through no link. */
function isFolderIn(dir: string, file: string): boolean {
  if (file === '.') return true;
  if (!isFolderIn(dir, path.dirname(file))) return false;
  return Boolean(lstatSync(path.join(dir, file), { throwIfNoEntry: false })?.isDirectory());
}

/** Those of `files` that were a folder and are now a file or a link, with what they held. */
function replacedFolders(dir: string, files: Set<string>): Set<string> {
  const found = new Set<string>();
  for (const file of files) {
    for (let above = path.dirname(file); above !== '.'; above = path.dirname(above)) {
      if (files.has(above) && !isFolderIn(dir, above)) found.add(above).add(file);
    }
  }
  return found;
}

/** Git refuses to update a path that has become a folder, or whose folder has become a link. */
async function stage(git: Git, dir: string, files: string[]): Promise<void> {
  const isGone = (file: string) => !isFolderIn(dir, path.dirname(file)) || isFolderIn(dir, file);
  await removeEntries(git, files.filter(isGone));
  const input = files.flatMap((file) => (isGone(file) ? [] : `${file}\0`)).join('');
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

function withAdvice(error: unknown): never {
  const advice = 'The run did not take that edit. Stash or commit it, and land again.';
  const said = messageOf(error);
  throw /not uptodate|would be/.test(said) ? new Error(lines(said, advice)) : error;
}

/**
 * Gives each file that is still as in `snapshot` the content that it has in `to`, and stages it.
 * If another edit stands in the way of the move, it rejects and changes nothing. Safe to repeat.
 * Gives the function that undoes it.
 */
export async function replaceTakenEdits(
  repo: Repository,
  git: Git,
  { dir, snapshot, stagedRef, from, to }: TakenEdits & { dir: string; from: string; to: string },
): Promise<(() => Promise<void>) | undefined> {
  if ((await repo.find(snapshot)) === 'missing') return undefined;
  // The fast-forward will be refused, and what is staged would go into the person's merge.
  for (const name of ['MERGE_HEAD', 'CHERRY_PICK_HEAD']) {
    if (await git(['rev-parse', '--quiet', '--verify', name], { allow: [1] })) return undefined;
  }
  const candidates = await inTheWay(repo, snapshot, from, to);
  if (candidates.length === 0) return undefined;

  const { staged, differing } = await onCopyOfIndex(git, async (draft) => {
    const tree = await draft(['write-tree']);
    await stage(draft, dir, candidates);
    const changed = await repo.changedPaths(snapshot, await draft(['write-tree']));
    return { staged: tree, differing: new Set(changed) };
  });
  const same = candidates.filter((file) => !differing.has(file));
  if (same.length === 0) return undefined;

  const isSame = new Set(same);
  // Git takes these for untracked even when they are staged, so they go back for it to replace.
  const leftToGit = replacedFolders(dir, isSame);
  const [before, after] = await Promise.all([
    withFilesFrom(git, from, snapshot, (file) => isSame.has(file)),
    withFilesFrom(git, from, to, (file) => isSame.has(file) && !leftToGit.has(file)),
  ]);
  await onCopyOfIndex(git, async (draft) => {
    await stage(draft, dir, same);
    await draft(['update-index', '-q', '--refresh']);
    await draft(['read-tree', '--dry-run', '-m', '-u', before, to]).catch(withAdvice);
  });

  const replaced = [...(await changesSince(git, before, staged))].filter(([file]) =>
    isSame.has(file),
  );
  const edited = new Set(await repo.changedPaths(from, staged));
  if (replaced.some(([file]) => edited.has(file))) {
    const earlier = await repo.commitAt(stagedRef);
    await repo.checkpoint(stagedRef, staged, earlier?.commit ?? from, 'Staged changes');
  }
  await stage(git, dir, same);
  // It looks at each file once more, in case an editor has just saved one.
  await git(['read-tree', '-m', '-u', before, after], { finishes: true });
  return async () => {
    await git(['read-tree', '-m', '-u', after, before], { finishes: true });
    await writeEntries(git, new Map(replaced.map(([file, { now }]) => [file, now])));
  };
}
