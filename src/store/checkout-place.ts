// Where a run's checkouts are. Tools act on the path that they run in: a space breaks a Makefile, a
// web server hides whatever lies below a dot, and npm names a package after its folder.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import { repositoryName } from '../domain/git-url.js';
import type { RunSpec } from '../domain/run/spec.js';
import { listDir, makePrivateDir, mayAccess } from './files.js';
import type { Home } from './home.js';
import { removeTree } from './removal.js';

/** In the user's home directory, for when Quintet's own has no plain path. */
const OUTSIDE = 'quintet-checkouts';
const PLAIN_PATH = /^(\/\w[\w.-]*)+$/;

export interface CheckoutPlace {
  dir: string;
  /** `runs/<id>/<name>` in the home: a link to `dir`, or `dir` itself in a run of format 1. */
  link: string;
  /** What holds all the run's checkouts. */
  folder: string;
  /** For what tools build for this checkout, outside its files. */
  toolsDir: string;
}

const realPath = (dir: string) => (fs.existsSync(dir) ? fs.realpathSync(dir) : dir);
const lstat = (file: string) => fs.lstatSync(file, { throwIfNoEntry: false });

/** Short, and different for each run of each home on a machine. */
export function uniqueName(home: Home, runId: string): string {
  return `${runId}-${hash('sha256', home.run(runId)).slice(0, 6)}`;
}

/** `runs/<id>/checkouts` is the folder, or a link to it, so a run keeps the one that it first chose. */
function folderOf(home: Home, runId: string, { HOME = '' }: Environment): string {
  const inHome = home.run(runId, 'checkouts');
  const stat = lstat(inHome);
  if (stat) return stat.isSymbolicLink() ? fs.readlinkSync(inHome) : inHome;
  const user = realPath(HOME);
  const moves =
    !PLAIN_PATH.test(realPath(home.root)) && PLAIN_PATH.test(user) && mayAccess(user, 'W_OK');
  return moves ? path.join(outsideFolder(user), uniqueName(home, runId)) : inHome;
}

export function checkoutPlace(
  home: Home,
  { id, repo }: Pick<RunSpec, 'id' | 'repo'>,
  name: string,
  env: Environment,
): CheckoutPlace {
  const link = home.run(id, name);
  if (lstat(link)?.isDirectory()) return placeAt(link);
  const folder = folderOf(home, id, env);
  const project = path.basename(repo.remote ? repositoryName(repo.remote.url) : repo.root);
  const own = path.join(folder, name);
  return { dir: path.join(own, project), link, folder, toolsDir: `${own}.tools` };
}

/** A checkout that is simply at `dir`. */
export function placeAt(dir: string): CheckoutPlace {
  return { dir, link: dir, folder: path.dirname(dir), toolsDir: `${dir}.tools` };
}

function relink(link: string, target: string): void {
  if (link === target || lstat(link)) return;
  makePrivateDir(path.dirname(link));
  fs.symlinkSync(target, link);
}

const folderLink = ({ link }: CheckoutPlace) => path.join(path.dirname(link), 'checkouts');

export function makePlace(place: CheckoutPlace): void {
  const { dir, link, folder } = place;
  // First, so that a crash leaves no folder that nothing points to.
  if (dir !== link) relink(folderLink(place), folder);
  makePrivateDir(folder);
  fs.mkdirSync(dir, { recursive: true });
  relink(link, dir);
}

/** What someone has put beside a checkout, as `git worktree add ../try` does. */
export function neighboursOf({ dir, link }: CheckoutPlace): string[] {
  const parent = path.dirname(dir);
  if (dir === link || !fs.existsSync(parent)) return [];
  const all = fs.readdirSync(parent).map((name) => path.join(parent, name));
  return all.filter((each) => each !== dir);
}

/** On the checkout's disk and closed to confined processes, for files that are on their way in. */
export const incomingFolder = ({ toolsDir }: CheckoutPlace) => `${toolsDir}.incoming`;

/** For the caches of the tools that run confined in this checkout. */
export const cachesFolder = ({ toolsDir }: CheckoutPlace) => `${toolsDir}.caches`;

export async function removePlace(place: CheckoutPlace): Promise<void> {
  const { dir, link, folder, toolsDir } = place;
  const moved = dir !== link;
  const beside = [toolsDir, incomingFolder(place), cachesFolder(place)];
  for (const each of [moved ? path.dirname(dir) : dir, ...beside, link]) {
    await removeTree(each);
  }
  if (!moved || !fs.existsSync(folder) || fs.readdirSync(folder).length > 0) return;
  fs.rmdirSync(folder);
  fs.rmSync(folderLink(place), { force: true });
}

/** For when a run's folder in the home is about to go, and with it the link to its checkouts. */
export function removeAllPlaces(home: Home, runId: string): Promise<void> {
  return removeTree(folderOf(home, runId, {}));
}

/** For an ended run whose checkouts hold nobody's work. Nothing of them is saved. */
export async function removeAllCheckouts(home: Home, runId: string): Promise<void> {
  await removeAllPlaces(home, runId);
  for (const name of listDir(home.run(runId))) {
    const file = home.run(runId, name);
    const isDangling = lstat(file)?.isSymbolicLink() && !fs.existsSync(file);
    if (isDangling || name.endsWith('.state')) await removeTree(file);
  }
}

/** The folder with every run's checkouts, when they are outside Quintet's home. */
export const outsideFolder = (userHome: string) => path.join(userHome, OUTSIDE);
