// Each checkout has caches of its own, which start as a copy of the repository's. No confined
// process can write the repository's: they are replaced whole, once the person's commit is checked.
import { randomUUID } from 'node:crypto';
import { existsSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../domain/errors.js';
import { execProgram } from '../../processes/programs.js';
import { cachesFolder, type CheckoutPlace } from '../../store/checkout-place.js';
import { makePrivateDir } from '../../store/files.js';
import { cachesOf, leftoverIn, removeTree } from '../../store/removal.js';
import type { RunFiles } from '../run/files.js';

type Run = RunFiles & { signal: AbortSignal };

/** Times are kept, since Cargo goes by them. The files are clones where the disk has those. */
const COPY_FLAGS = process.platform === 'darwin' ? '-ac' : '-a';

const ofRepository = ({ home, spec }: RunFiles) =>
  path.join(cachesOf(home, spec.repo.gitDir), 'base');

export const copiedCaches = (place: CheckoutPlace) => path.join(cachesFolder(place), 'copied');

/** For a process that cannot wait for the copy, or that it would hinder. */
export const emptyCaches = (place: CheckoutPlace) => path.join(cachesFolder(place), 'new');

function identityOf(dir: string): string | undefined {
  const stat = statSync(dir, { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.ctimeMs}`;
}

/** Leaves nothing unless the copy is whole: a tool may take half a package for all of it. */
async function copyWhole(from: string, to: string, signal: AbortSignal): Promise<boolean> {
  for (let before; (before = identityOf(from));) {
    const copying = execProgram('cp', [COPY_FLAGS, from, to], { signal });
    const isCopied = await copying.then(Boolean, () => false);
    const wasReplaced = identityOf(from) !== before;
    if (isCopied && !wasReplaced) return true;
    await removeTree(to);
    signal.throwIfAborted();
    if (!wasReplaced) break;
  }
  return false;
}

/** Makes `copiedCaches`, unless the checkout has them. They are empty if nothing can be copied. */
export async function copyCachesIn(run: Run, place: CheckoutPlace): Promise<void> {
  const own = copiedCaches(place);
  if (existsSync(own)) return;
  const [shared, draft] = [ofRepository(run), `${own}-${randomUUID()}`];
  for (const dir of [shared, own]) makePrivateDir(path.dirname(dir));
  if (!(await copyWhole(shared, draft, run.signal))) makePrivateDir(draft);
  // Another turn in this checkout may have been first.
  if (existsSync(own)) await removeTree(draft);
  else renameSync(draft, own);
}

/** Makes `from` what later checkouts start with. Only the person's own commit may have written it. */
export async function shareCaches(run: Run, from: string): Promise<void> {
  const shared = ofRepository(run);
  // Not a leftover, which `gc` would remove while it is being filled.
  const draft = `${shared}-${randomUUID()}`;
  const old = leftoverIn(run.home.path('caches'));
  makePrivateDir(path.dirname(shared));
  if (!(await copyWhole(from, draft, run.signal))) return;
  try {
    if (existsSync(shared)) renameSync(shared, old);
    renameSync(draft, shared);
  } catch (error) {
    // Another worker was at it too.
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTEMPTY') throw error;
  }
  for (const each of [draft, old]) removeTree(each).catch(() => {});
}
