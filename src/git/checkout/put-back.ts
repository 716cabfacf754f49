// Undoes changes to the work checkout, and keeps a copy of them.
import { runRef } from '../repository.js';
import { keepCommits } from './kept-refs.js';
import type { Untouched, WorkCheckout } from './work-checkout.js';

async function keepCopy({ repo, run }: WorkCheckout, tree: string, from: string, name: string) {
  const ref = runRef(run.id, `put-back/${name}`);
  // An attempt that died while putting back has left a copy, which may hold more than this one.
  const parent = (await repo.commitAt(ref))?.commit ?? from;
  await repo.checkpoint(ref, tree, parent, `Put back after ${name}`);
  return ref;
}

/** Keeps the files under the ref `name`, if they differ from the last checkpoint. Returns the ref. */
export async function copyEdits(work: WorkCheckout, name: string): Promise<string | null> {
  await work.index.stageAll();
  const [tree, last] = await Promise.all([work.stagedTree(), work.lastCheckpoint()]);
  return tree === last.tree ? null : keepCopy(work, tree, last.commit, name);
}

/**
 * Undoes whatever happened since `before`, and returns null if nothing did. `copies` are the refs
 * and the folder in which the changes are kept, under `name`.
 */
export async function putBack(work: WorkCheckout, before: Untouched, name: string) {
  const { repo, index, privateGit } = work;
  const { commit } = before.checkpoint;
  const head = work.run.base.commit;
  const movedHead = privateGit.hasMovedFrom(head);
  const inSubmodules = await work.setAsideSubmoduleEdits();
  const { unchanged, ignored } = await work.status();
  if (!unchanged) await index.stageAll();
  const tree = unchanged?.tree ?? (await work.stagedTree());

  const ref = tree !== before.checkpoint.tree && (await keepCopy(work, tree, commit, name));
  const changed = ref ? await repo.changedPaths(commit, tree) : [];
  const commits = movedHead ? await keepCommits(work) : [];
  if (ref || movedHead) await work.restore(commit, head);
  else if (privateGit.unreadIndex()) await work.resetHead(head);

  const known = new Set(before.ignored);
  const holdsKnown = (dir: string) => before.ignored.some((file) => file.startsWith(dir));
  const newIgnored = (ref ? (await index.status()).ignored : ignored).filter(
    (file) => !known.has(file) && !(file.endsWith('/') && holdsKnown(file)),
  );
  for (const file of newIgnored) work.moveAside(file, name);

  const files = [...changed, ...inSubmodules, ...newIgnored];
  if (files.length === 0 && !movedHead) return null;
  const copies = [ref || [], commits, files.length > changed.length ? work.setAside : []].flat();
  return { files, movedHead, copies };
}
