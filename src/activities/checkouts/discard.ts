// Deleting installed packages takes as long as copying them, and nothing needs to wait for it.
import { lstatSync } from 'node:fs';
import path from 'node:path';
import { type Checkout, DEPENDENCY_FOLDERS } from '../../git/checkout/checkout.js';
import { cachesFolder } from '../../store/checkout-place.js';
import { makePrivateDir } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { removeTree, renameAway } from '../../store/removal.js';

/** False if it is still there, because the home is on another disk. */
async function discard(home: Home, folder: string): Promise<boolean> {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return true;
  // If the worker stops first, `gc` finds it there.
  const to = home.path('caches');
  makePrivateDir(to);
  const away = await renameAway(folder, to).catch(() => undefined);
  if (away) removeTree(away).catch(() => {});
  return away !== undefined;
}

/** For a checkout that is about to be cleaned or removed, which takes whatever this leaves. */
export async function discardPackages(home: Home, checkout: Checkout): Promise<void> {
  const names = DEPENDENCY_FOLDERS.map((folder) => path.basename(folder));
  for (const name of checkout.excludes.installedAmong(names)) {
    await discard(home, path.join(checkout.dir, name));
  }
}

export async function discardCaches(home: Home, { place }: Checkout): Promise<void> {
  if (!(await discard(home, cachesFolder(place)))) await removeTree(cachesFolder(place));
}
