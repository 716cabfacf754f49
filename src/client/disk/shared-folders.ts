// What runs share: caches, baselines, set-ups and mirrors. The time of each is that of its last use.
import { existsSync, lstatSync } from 'node:fs';
import path from 'node:path';
import { runEnvironment } from '../../domain/environment.js';
import { isGitUrl } from '../../domain/git-url.js';
import { branchOf } from '../../domain/run/spec.js';
import { hasEnded, type RunStatus } from '../../domain/run/status.js';
import { mirrorHold, pushedCommit } from '../../domain/upkeep/holds.js';
import type { Hold } from '../../domain/upkeep/retention.js';
import { mirrorAt, useMarkOf } from '../../git/remote/mirror.js';
import { isMirrorInUse } from '../../local/removing.js';
import { listDir } from '../../store/files.js';
import { cachesOf, isLeftover, noteRemoved, removeTree, renameAway } from '../../store/removal.js';
import type { Backend } from '../backend.js';
import { currentRuns } from '../reading/status.js';
import { allRefs, commitTree, editsHold, refsOfRun } from './checkpoints.js';
import type { Found, KnownRun } from './found.js';

/** Each is also the name of its folder in the home. */
export const SHARED_KINDS = ['setups', 'caches', 'baselines', 'mirrors'] as const;

const changedAt = (file: string) => lstatSync(file, { throwIfNoEntry: false })?.mtimeMs;

/** Why a mirror must stay, by what only it holds. */
async function refsHold(backend: Backend, dir: string, runs: KnownRun[]) {
  const { home, env } = backend.options;
  const repo = mirrorAt(dir, runEnvironment(env));
  const all = (await allRefs(repo)).filter(
    ({ name }) => !/^refs\/(remotes|tags|quintet-fetched)\//.test(name),
  );
  const statuses = new Map(runs.map(({ run }) => [run.id, run]));
  const copies = [...statuses.values()].filter(
    (run) => backend.isElsewhere(run) && !existsSync(home.run(run.id)),
  );
  const ids = new Set(all.flatMap(({ name }) => /^refs\/quintet\/([^/]+)/.exec(name)?.[1] ?? []));
  for (const id of ids) {
    const run = statuses.get(id);
    if (!run) return 'unknown';
    if (copies.includes(run)) continue;
    const hold =
      mirrorHold(run, refsOfRun(all, id), await commitTree(repo, all, run)) ??
      (await editsHold(repo, run));
    if (hold) return hold;
  }

  const copied = new Set(copies.map(({ id }) => `refs/heads/${branchOf(id)}`));
  const roots = runs.filter(({ run, root }) => run === root).map(({ run }) => run);
  const pushed = roots.flatMap((run) => pushedCommit(run) ?? []);
  const tips = all.filter(({ name }) => !name.startsWith('refs/quintet/') && !copied.has(name));
  // A run's branch may have been deleted, and its commit is then only here.
  const commits = roots.filter((run) => !copies.includes(run)).flatMap((run) => run.commit ?? []);
  const own = [...tips.map(({ commit }) => commit), ...commits, ...pushed.map((it) => `^${it}`)];
  const asked = ['rev-list', '-1', '--ignore-missing', '--stdin', '--not', '--remotes'];
  const isUnpushed = own.length > 0 && (await repo.git(asked, { input: `${own.join('\n')}\n` }));
  return isUnpushed ? 'unpushed' : undefined;
}

export function sharedItems(backend: Backend, runs: KnownRun[], checkouts: Found[]): Found[] {
  const { home } = backend.options;
  const mirrorOf = ({ repo }: RunStatus) => (isGitUrl(repo) ? home.mirror(repo) : undefined);
  const foldersOf = (run: RunStatus) => {
    const gitDir = mirrorOf(run) ?? run.gitDir;
    return gitDir ? [gitDir, cachesOf(home, gitDir)] : [];
  };
  const checkoutsOf = (some: KnownRun[]) =>
    checkouts.filter(({ name }) => some.some(({ run }) => run.id === name));
  const busy = runs.filter(({ isBusy }) => isBusy);
  const inUse = new Set(busy.flatMap(({ run }) => foldersOf(run)));
  /** By a command that is starting a run, or by a run that was too new for the survey's search. */
  const isNowInUse = async (entry: string) =>
    (path.dirname(entry) === home.path('mirrors') && isMirrorInUse(home, entry)) ||
    (await currentRuns(backend)).some((run) => !hasEnded(run) && foldersOf(run).includes(entry));
  // No run says which set-ups and baselines it uses. One that waits can make them again.
  const moving = busy.filter(({ run }) => run.state === 'running' || run.delivery);
  const movingSince = Math.min(...moving.map(({ run }) => Date.parse(run.startedAt)));

  function itemAt(kind: (typeof SHARED_KINDS)[number], name: string): Found | [] {
    const entry = home.path(kind, name);
    // Any other in that folder is a mirror that was being made.
    const isMirror = kind === 'mirrors' && path.extname(name) === '.git';
    const mark = isMirror ? useMarkOf(entry) : entry;
    const usedAt = changedAt(mark);
    if (usedAt === undefined) return [];
    const common = { kind, name, bytes: 0, paths: [entry], guards: entry };
    if (isLeftover(name)) {
      return {
        ...common,
        usedAt: 0,
        isStillIdle: async () => true,
        remove: () => removeTree(entry),
      };
    }
    const isByTime = kind === 'setups' || kind === 'baselines';
    const isUsed = isByTime ? usedAt >= movingSince : inUse.has(entry);
    const item: Found = {
      ...common,
      usedAt: Math.floor(usedAt),
      hold: isUsed ? 'unfinished' : undefined,
      isStillIdle: async () =>
        (isByTime || !(await isNowInUse(entry))) && changedAt(mark) === usedAt,
      remove: async () => removeTree(await renameAway(entry)),
    };
    if (!isMirror) return item;

    const own = runs.filter(({ run }) => mirrorOf(run) === entry);
    return {
      ...item,
      usedBy: checkoutsOf(own),
      usedAt: Math.max(item.usedAt, ...own.map(({ run }) => Date.parse(run.endedAt ?? '') || 0)),
      fromEarlierRelease: own.some(({ root }) => root.follows === undefined),
      remove() {
        for (const { run } of own) noteRemoved(home, run.id, 'mirror');
        return item.remove();
      },
      inspect: (): Promise<Hold | undefined> => refsHold(backend, entry, own),
    };
  }
  return SHARED_KINDS.flatMap((kind) => listDir(home.path(kind)).flatMap((it) => itemAt(kind, it)));
}
