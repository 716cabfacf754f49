// What is left of a run once all else has gone: its history in Temporal, its folder and its last refs.
import { existsSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { isOfEval } from '../../domain/eval/eval.js';
import { runsOnBranch } from '../../domain/follow-up/follows.js';
import { forgeOf } from '../../domain/forge/forge.js';
import { isGitUrl } from '../../domain/git-url.js';
import { familyOf, savedWork } from '../../domain/upkeep/holds.js';
import type { Hold } from '../../domain/upkeep/retention.js';
import { runRef } from '../../git/repository.js';
import { listDir } from '../../store/files.js';
import { noteForgotten, removeTree } from '../../store/removal.js';
import type { Backend } from '../backend.js';
import { findRun } from '../reading/find-run.js';
import { listExecutions } from '../reading/status.js';
import { allRefs, deleteRefs, isDelivered, refsOfRun, repositoryOf } from './checkpoints.js';
import { type Found, type KnownRun, ofRun } from './found.js';
import { deleteExecutions, IS_CLOSED } from './histories.js';
import { partsOfRun } from './run-folders.js';
import { sizesOf } from './sizes.js';
import { totalOf } from './survey.js';

/** A run with its sub-issues, attempts and follow-ups. The first to start is the last in the list. */
type Family = [KnownRun, ...KnownRun[]];

/** An eval has no refs in a repository of the user's, and a mirror that has gone has none at all. */
const hasRefs = ({ options }: Backend, [{ run }]: Family) =>
  !isOfEval(run) && (!isGitUrl(run.repo) || existsSync(options.home.mirror(run.repo)));

const refsIn = (family: Family) => family.map(({ run }) => runRef(run.id, ''));

async function workHold(backend: Backend, family: Family): Promise<Hold | undefined> {
  const { home } = backend.options;
  const setAside = family.flatMap(({ run }) => partsOfRun(home, run.id).setAside);
  if (setAside.some((dir) => listDir(dir).length > 0)) return 'personsWork';
  if (!hasRefs(backend, family)) return undefined;

  const [{ run: latest }] = family;
  if (!isGitUrl(latest.repo) && !existsSync(latest.gitDir ?? latest.repo)) return 'repositoryGone';
  const repo = await repositoryOf(backend, latest);
  const all = await allRefs(repo, ...refsIn(family));
  // Its checkpoints may have gone while a branch had the change, before that branch was reset.
  for (const { run, root } of family) {
    if (run === root && run.commit && !(await isDelivered(repo, root))) return 'notLanded';
  }

  const runs = family.map(({ run }) => run);
  const saved = family.flatMap((known) => savedWork(known, refsOfRun(all, known.run.id), runs));
  if (saved.length === 0) return undefined;
  const asked = ['rev-list', '-1', '--stdin', '--not', '--branches', '--remotes', '--tags'];
  const input = saved.map(({ commit }) => `${commit}\n`).join('');
  return (await repo.git(asked, { input })) ? 'personsWork' : undefined;
}

/** A follow-up may have come and gone since the survey. It is found only through those before it. */
async function hasGrown(backend: Backend, first: string, ids: string[]): Promise<boolean> {
  const { runs } = await runsOnBranch(first, async (id) => (await findRun(backend, id))?.status);
  return runs.some(({ id }) => !ids.includes(id));
}

async function removeRefs(backend: Backend, family: Family): Promise<void> {
  const repo = await repositoryOf(backend, family[0].run);
  const runs = family.map(({ run }) => run);
  // Only the record says that a mirror's branch was pushed, so the branch would hold the mirror for good.
  const branches = runs
    .filter(({ repo: url }) => isGitUrl(url))
    .map((it) => `refs/heads/${it.branch}`);
  const refs = (await allRefs(repo, ...refsIn(family), ...branches)).filter(
    ({ name, commit }) => !branches.includes(name) || runs.some((run) => run.commit === commit),
  );
  await deleteRefs(repo, refs);
}

/** Temporal's part goes last, and the first run's last of all, so the next `gc` finds what a killed one left. */
async function forget(backend: Backend, family: Family): Promise<void> {
  const { home } = backend.options;
  if (hasRefs(backend, family)) await removeRefs(backend, family);
  for (const { run } of family) {
    if (forgeOf(run)) noteForgotten(home, run.id);
    await removeTree(home.run(run.id));
  }
  const executionsOf = async ({ run }: KnownRun) =>
    (await listExecutions(backend, `WorkflowId = '${run.id}' AND ${IS_CLOSED}`)).toReversed();
  await deleteExecutions(backend, (await Promise.all(family.map(executionsOf))).flat());
}

/** `others` are the items of every other kind. A record goes only after all those of its runs. */
export async function recordItems(backend: Backend, runs: KnownRun[], others: Found[]) {
  const { home, env } = backend.options;
  const families = new Map<string, Family>();
  for (const known of runs.toSorted((a, b) => a.run.startedAt.localeCompare(b.run.startedAt))) {
    const first = familyOf(known.root);
    families.set(first, [known, ...(families.get(first) ?? [])]);
  }

  const items = [...families].map(([first, family]): Found => {
    const ids = family.map(({ run }) => run.id);
    const each = family.map((known) => ofRun(backend, known.run.id, known));
    const common = ofRun(backend, first, family[0]);
    return {
      ...common,
      kind: 'records',
      usedAt: Math.max(...each.map(({ usedAt }) => usedAt)),
      fromEarlierRelease: each.some(({ fromEarlierRelease }) => fromEarlierRelease),
      usedBy: others.filter(({ name }) => ids.includes(name)),
      paths: ids.flatMap((id) => partsOfRun(home, id).records),
      isStillIdle: async () =>
        (await common.isStillIdle()) && !(await hasGrown(backend, first, ids)),
      inspect: () => workHold(backend, family),
      remove: () => forget(backend, family),
    };
  });
  const paths = items.flatMap((item) => item.paths);
  const sizes = await sizesOf(paths, runEnvironment(env));
  return items.map((item) => ({ ...item, bytes: totalOf(item.paths, sizes) }));
}
