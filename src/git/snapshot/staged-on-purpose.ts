// Takes over from the checkout's own index what `git add --all` cannot tell from the files: which
// ignored files are tracked, and modes. It takes no file's content and no flag, so that index can
// add to a snapshot, and can hide nothing from it.
import { chmodSync, lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { entries, type Git } from '../git.js';
import {
  type IndexEntries,
  isFile,
  EXECUTABLE,
  PLAIN,
  readIndex,
  removeEntries,
  SUBMODULE,
  writeEntries,
} from './index-entries.js';

/**
 * Makes the index of `git` track what `staged` does, apart from the files in `never`.
 * Returns the files that are new to it, and those with a new mode.
 */
export async function trackLike(git: Git, staged: IndexEntries, never: (file: string) => boolean) {
  const own = await readIndex(git);
  const taken: IndexEntries = new Map();
  const [added, newModes]: [string[], IndexEntries] = [[], new Map()];
  for (const [file, entry] of staged) {
    const known = own.get(file);
    if (known?.id === entry.id && known.mode === entry.mode) continue;
    if (entry.mode === SUBMODULE) {
      // A new link is found by `git add`. Taken on trust, it would hide the files of its folder.
      if (known?.mode === SUBMODULE) taken.set(file, entry);
      continue;
    }
    if (!known) added.push(file);
    if (never(file)) continue;
    taken.set(file, { mode: entry.mode, id: known?.id ?? entry.id });
    if (isFile(entry.mode) && entry.mode !== (known?.mode ?? PLAIN)) newModes.set(file, entry);
  }
  await writeEntries(git, taken);

  // Any other file would only be added again.
  const dropped = new Set([...own.keys()].filter((file) => !staged.has(file)));
  const ignored = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const untracked =
    dropped.size > 0 ? entries(await git(ignored)).filter((file) => dropped.has(file)) : [];
  await removeEntries(git, untracked);
  return { changed: taken.size + untracked.length > 0, added, newModes };
}

/** Gives files the modes that were staged for them, since `git add` goes by the file's. */
export async function applyModes(git: Git, dir: string, modes: IndexEntries, head: string) {
  if (modes.size === 0) return;
  const format = '--format=%(objectmode) %(path)';
  const atHead = new Set(entries(await git(['ls-tree', '-r', '-z', format, head])));
  for (const [name, { mode }] of modes) {
    const file = path.join(dir, name);
    const stat = lstatSync(file, { throwIfNoEntry: false });
    // That is also what unstaging leaves, which is no request to change the file.
    if (!stat?.isFile() || atHead.has(`${mode} ${name}`)) continue;
    // A folder on the way may be a link that leads out of the checkout.
    if (realpathSync(file) !== path.join(realpathSync(dir), name)) continue;
    chmodSync(file, mode === EXECUTABLE ? stat.mode | 0o111 : stat.mode & ~0o111);
  }
}
