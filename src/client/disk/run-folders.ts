// The checkouts and the logs in each run's folder.
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';
import { runEnvironment } from '../../domain/environment.js';
import type { Hold } from '../../domain/upkeep/retention.js';
import { whyGone } from '../../git/missing-repository.js';
import {
  type CheckoutPlace,
  checkoutPlace,
  removeAllCheckouts,
} from '../../store/checkout-place.js';
import { listDir } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { noteRemoved, OWN_REPOSITORY, removeTree } from '../../store/removal.js';
import { LOG_FILE } from '../../store/run-log.js';
import type { Backend } from '../backend.js';
import { removeCheckouts, workOf } from '../checkouts.js';
import { specOf } from '../history/history.js';
import { type Found, type KnownRun, ofRun } from './found.js';
import { isOfEval } from '../../domain/eval/eval.js';

type Part = 'checkouts' | 'logs' | 'setAside' | 'records';

const isLink = (file: string) => lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();

/** Each has a link in the run's folder, or in a run of format 1 a folder with its state beside it. */
function checkoutNames(home: Home, id: string): string[] {
  const named = listDir(home.run(id)).flatMap((name) => {
    if (name.endsWith('.state')) return path.basename(name, '.state');
    const isOther = name === 'checkouts' || name === OWN_REPOSITORY;
    return !isOther && isLink(home.run(id, name)) ? name : [];
  });
  return [...new Set(['work', 'verify', ...named])];
}

/** Every path that a run has on this machine, by what it is. */
export function partsOfRun(home: Home, id: string): Record<Part, string[]> {
  const parts: Record<Part, string[]> = { checkouts: [], logs: [], setAside: [], records: [] };
  const checkouts = ['checkouts', ...checkoutNames(home, id)];
  for (const name of listDir(home.run(id))) {
    const file = home.run(id, name);
    if (name === 'turns') {
      for (const each of listDir(file)) {
        parts[each.endsWith('.md') ? 'logs' : 'records'].push(path.join(file, each));
      }
    } else if (checkouts.includes(name.replace(/\.(state|tools)$/, ''))) {
      parts.checkouts.push(name === 'checkouts' && isLink(file) ? readlinkSync(file) : file);
    } else if (name === OWN_REPOSITORY && !isLink(file)) parts.checkouts.push(file);
    else if (name === LOG_FILE || name === 'log') parts.logs.push(file);
    else parts[name === 'set-aside' ? 'setAside' : 'records'].push(file);
  }
  // An empty folder may outlast the checkouts that were in it.
  parts.checkouts = parts.checkouts.filter(
    (each) =>
      !lstatSync(each, { throwIfNoEntry: false })?.isDirectory() || listDir(each).length > 0,
  );
  return parts;
}

/** Ignored files count too, since no checkpoint could save them. */
async function hasChangedSince(file: string, time: number): Promise<boolean> {
  const stat = await lstat(file);
  // Looking, as `git status` does, writes the index.
  const isLookedAt = /\/\.git(\/index)?$/.test(file);
  if (Math.floor(stat.mtimeMs) > time && !isLookedAt) return true;
  if (!stat.isDirectory()) return false;
  const entries = await readdir(file, { withFileTypes: true });
  const changed = (name: string) => hasChangedSince(path.join(file, name), time);
  const files = entries.filter((entry) => !entry.isDirectory());
  if ((await Promise.all(files.map(({ name }) => changed(name)))).includes(true)) return true;
  for (const entry of entries) if (entry.isDirectory() && (await changed(entry.name))) return true;
  return false;
}

async function workHold(backend: Backend, { run }: KnownRun): Promise<Hold | undefined> {
  const { home, env } = backend.options;
  const spec = await specOf(await backend.connect('server'), run.id);
  // Removing a checkout that has been replaced by a link would begin with the `.git` behind it.
  const isReplaced = ({ dir, link }: CheckoutPlace) =>
    isLink(dir) || (dir !== link && isLink(path.dirname(dir)));
  const placeOf = (name: string) => checkoutPlace(home, spec, name, runEnvironment(env));
  if (checkoutNames(home, run.id).map(placeOf).some(isReplaced)) return 'edited';

  const work = workOf(backend, spec);
  const { dir, link } = work.place;
  // Its removal has begun, after all was saved, unless it has only lost Quintet's files about it.
  if (!work.exists()) {
    return work.privateGit.exists() && !existsSync(work.stateDir) ? 'edited' : undefined;
  }
  if (whyGone(work.repo.spec)) return 'repositoryGone';
  const top = dir === link ? dir : path.dirname(dir);
  return (await hasChangedSince(top, Date.parse(run.endedAt ?? ''))) ? 'edited' : undefined;
}

/** What an eval has not removed itself, as when it was ended from outside. It holds no person's work. */
async function removeOfEval(home: Home, id: string, paths: string[]): Promise<void> {
  noteRemoved(home, id, 'checkouts');
  await removeAllCheckouts(home, id);
  for (const each of paths) await removeTree(each);
}

export function runItems(backend: Backend, id: string, known: KnownRun | undefined): Found[] {
  const { home } = backend.options;
  const { checkouts, logs } = partsOfRun(home, id);
  const common = ofRun(backend, id, known);
  // A fleet's host removes such a folder by itself, once it has pushed what is in it.
  if (known && backend.isElsewhere(known.run)) common.hold = 'unfinished';
  const items: Found[] = [
    {
      ...common,
      kind: 'checkouts',
      paths: checkouts,
      inspect: known && !isOfEval(known.run) ? () => workHold(backend, known) : undefined,
      async remove() {
        if (known && isOfEval(known.run)) return removeOfEval(home, id, checkouts);
        const spec = await specOf(await backend.connect('server'), id);
        const branch = known?.run.branch ?? spec.branch;
        noteRemoved(home, id, 'checkouts');
        return removeCheckouts(backend, { ...spec, branch }, checkoutNames(home, id));
      },
    },
    {
      ...common,
      kind: 'logs',
      paths: logs,
      async remove() {
        noteRemoved(home, id, 'logs');
        for (const each of logs) await removeTree(each);
      },
    },
  ];
  return items.filter(({ paths }) => paths.length > 0);
}
