// What a survey of the disk starts from, and what it finds.
import { type RunStatus, treeOf } from '../../domain/run/status.js';
import { rootOf } from '../../domain/team/lineage.js';
import { familyOf, isAtWork } from '../../domain/upkeep/holds.js';
import type { DiskItem, Hold } from '../../domain/upkeep/retention.js';
import { runsOnBranch } from '../../domain/follow-up/follows.js';
import type { Backend } from '../backend.js';
import { findRun } from '../reading/find-run.js';
import { search, withTree, withTrees } from '../reading/status.js';

export interface Found extends DiskItem {
  /** What is measured for `bytes`. */
  paths: string[];
  /** The folder for which activities wait while it is removed. */
  guards: string;
  /** Looks for what is too slow to look for in every item. */
  inspect?: () => Promise<Hold | undefined>;
  /** Whether it has been left alone since it was found. */
  isStillIdle: () => Promise<boolean>;
  /** Returns what the person should hear. */
  remove: () => Promise<string[] | void>;
}

export interface KnownRun {
  run: RunStatus;
  /** The top of its tree. */
  root: RunStatus;
  /** Whether it, or any run that is related to it, may yet do anything. */
  isBusy: boolean;
}

export async function knownRuns(backend: Backend): Promise<Map<string, KnownRun>> {
  const all = await search(backend);
  const roots = new Map((await withTrees(backend, all)).map((root) => [root.id, root]));
  // A sub-issue that its lead no longer lists is in no tree.
  const runs = new Map([...all, ...[...roots.values()].flatMap(treeOf)].map((it) => [it.id, it]));
  const known = [...runs.values()].flatMap((run) => {
    const root = roots.get(rootOf(run.id));
    return root ? { run, root } : [];
  });
  const busy = new Set(known.filter(({ run }) => isAtWork(run)).map(({ root }) => familyOf(root)));
  return new Map(
    known.map((each) => [each.run.id, { ...each, isBusy: busy.has(familyOf(each.root)) }]),
  );
}

/** A search lags, so this asks for each run by its id. */
async function isAsItWas(backend: Backend, { root }: KnownRun): Promise<boolean> {
  const find = async (id: string) => (await findRun(backend, id))?.status;
  const own = await find(root.id);
  if (!own) return false;
  const now = await withTree(backend, own);
  const { runs } = await runsOnBranch(familyOf(root), find);
  return now.endedAt === root.endedAt && ![now, ...runs].some(isAtWork);
}

/** What all the items of one run have in common. */
export function ofRun(backend: Backend, id: string, known: KnownRun | undefined) {
  const hold: Hold | undefined = !known ? 'unknown' : known.isBusy ? 'unfinished' : undefined;
  return {
    name: id,
    bytes: 0,
    hold,
    usedAt: Date.parse(known?.root.endedAt ?? '') || Date.now(),
    fromEarlierRelease: known && known.root.follows === undefined,
    guards: backend.options.home.run(rootOf(id)),
    isStillIdle: async () => known !== undefined && isAsItWas(backend, known),
  };
}
