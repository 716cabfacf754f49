// Corrects a snapshot: it adds what was staged on purpose, and drops the changes that git alone
// made, such as to line endings. An index other than the checkout's own is a draft, and causes no
// notices or other side effects.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import { someOf } from '../../domain/text.js';
import type { CheckoutIndex } from '../snapshot/checkout-index.js';
import { changesSince, readIndex, removeEntries, writeEntries } from '../snapshot/index-entries.js';
import { findRewritten } from '../snapshot/rewritten-files.js';
import { applyModes, trackLike } from '../snapshot/staged-on-purpose.js';
import type { Checkout } from './checkout.js';

const isCopy = ({ run }: Checkout, file: string) => run.copy.some((each) => contains(each, file));

function reportInstalled(checkout: Checkout, added: string[]): void {
  const { dir, notices, excludes } = checkout;
  const present = excludes.installedAmong(added).filter((file) => existsSync(path.join(dir, file)));
  const copies = present.filter((file) => isCopy(checkout, file));
  const products = present.filter((file) => !isCopy(checkout, file));
  if (copies.length > 0) {
    notices.add(
      `Staged, but left out: ${someOf(copies, 5)}. What \`copy\` brings in is never committed.`,
    );
  }
  if (products.length > 0) {
    notices.add(
      `Staged by force, and so in the change, though set-up writes there: ${someOf(products, 5)}.`,
    );
  }
}

/** Comes before `git add`. False when the index in the checkout's `.git` had nothing to add. */
export async function takeStaged(checkout: Checkout, index: CheckoutIndex, head: string) {
  const { privateGit, dir } = checkout;
  const version = privateGit.unreadIndex();
  const staged = version && (await privateGit.staged());
  if (!staged) return false;
  const never = (file: string) => isCopy(checkout, file);
  const { changed, added, newModes } = await trackLike(index.git, staged, never);
  if (index !== checkout.index) return changed;
  await applyModes(index.git, dir, newModes, head);
  reportInstalled(checkout, added);
  privateGit.markIndexRead(version);
  return changed;
}

/** Comes after `git add`. `trees` are those that the files may have been checked out from. */
export async function undoRewrites(checkout: Checkout, trees: string[], index: CheckoutIndex) {
  const { rewritten, attributesChanged } = await findRewritten(index.git, checkout, trees);
  if (rewritten.size === 0) return false;
  const [staged, now] = await Promise.all([checkout.privateGit.staged(), readIndex(index.git)]);
  const stagedToo = [...rewritten.keys()].filter(
    (file) => staged?.get(file)?.id === now.get(file)?.id,
  );
  // New attributes and `git add --renormalize` make one change. Otherwise it is an accident of `git add`.
  if (attributesChanged) for (const file of stagedToo) rewritten.delete(file);
  else if (stagedToo.length > 0 && index === checkout.index) {
    checkout.notices.add(
      `Staged, but left out: ${someOf(stagedToo, 5)}. Nobody edited them, and git would only convert their line endings or filter them anew. To commit that, change the files or .gitattributes.`,
    );
  }
  await writeEntries(index.git, rewritten);
  return rewritten.size > 0;
}

/** The tree of the tracked files, as a hook that refused `tree` has left them. */
export async function treeAfterHook(checkout: Checkout, tree: string): Promise<string> {
  const { git } = checkout.index;
  await takeStaged(checkout, checkout.index, tree);
  await checkout.index.add('--update');
  await writeEntries(git, (await findRewritten(git, checkout, [tree])).rewritten);
  return git(['write-tree']);
}

/** Stages what hooks made of `tree`, less the copies and the untouched files that they swept in. */
export async function tidyAfterHook(checkout: Checkout, tree: string, made: string) {
  const { git } = checkout.index;
  await git(['read-tree', '--reset', made]);
  const changes = await changesSince(git, tree);
  const added = [...changes].flatMap(([file, { before }]) => (Number(before.mode) ? [] : file));
  reportInstalled(checkout, added);
  const copies = added.filter((file) => isCopy(checkout, file));
  await removeEntries(git, copies);

  const { rewritten } = await findRewritten(git, checkout, [tree]);
  const files = [...rewritten.keys()];
  // A hook may stage an edit and leave the file as it is.
  const input = files.map((file) => `${JSON.stringify(file)}\n`).join('');
  const ids = input ? (await git(['hash-object', '--stdin-paths'], { input })).split('\n') : [];
  for (const [at, file] of files.entries()) {
    if (ids[at] !== changes.get(file)?.now.id) rewritten.delete(file);
  }
  await writeEntries(git, rewritten);
  return git(['write-tree']);
}
