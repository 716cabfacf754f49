// What is left of a run once all else has gone: its history in Temporal, its folder and its last refs.
import { existsSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { isOfEval } from '../../domain/eval/eval.js';
import { lastToFinish, runsOnBranch } from '../../domain/follow-up/follows.js';
import { forgeOf } from '../../domain/forge/forge.js';
import { isGitUrl } from '../../domain/git-url.js';
import { isResumable, type RunStatus } from '../../domain/run/status.js';
import { familyOf, pushedCommit, removableRefs } from '../../domain/upkeep/holds.js';
import type { Hold } from '../../domain/upkeep/retention.js';
import { lines } from '../../git/git.js';
import { type Repository, runRef } from '../../git/repository.js';
import { listDir } from '../../store/files.js';
import { clearForgotten, noteForgotten, removeTree, wasForgotten } from '../../store/removal.js';
import type { Backend } from '../backend.js';
import { findRun } from '../reading/find-run.js';
import { listExecutions } from '../reading/status.js';
import { allRefs, deleteRefs, isDelivered, refsOfRun, repositoryOf } from './checkpoints.js';
import { type Found, type KnownRun, ofRun } from './found.js';
import { deleteExecutions } from './histories.js';
import { partsOfRun } from './run-folders.js';
import { sizesOf } from './sizes.js';
import { totalOf } from './survey.js';

/** A run with its sub-issues, attempts and follow-ups. The first to start is the last in the list. */
type Family = [KnownRun, ...KnownRun[]];

const runsOf = (family: Family) => family.map(({ run }) => run);

/** An eval has no refs in a repository of the user's, and a mirror that has gone has none at all. */
const hasRefs = ({ options }: Backend, [{ run }]: Family) =>
  !isOfEval(run) && (!isGitUrl(run.repo) || existsSync(options.home.mirror(run.repo)));

/** What the run was given, and no one's work. */
const GIVEN = /\/(task|attachments)$/;

/** The family's refs, by whether they can go. One that is the last to lead to a commit cannot. */
async function sortRefs(repo: Repository, family: Family) {
  const runs = runsOf(family);
  // A mirror's branches are those of runs, and only a run's record says that its own was pushed.
  const isMirror = runs.some((run) => isGitUrl(run.repo));
  const branches = isMirror ? runs.map(({ branch }) => `refs/heads/${branch}`) : [];
  const refs = await allRefs(repo, ...runs.map(({ id }) => runRef(id, '')), ...branches);
  // Checkpoints have holds of their own, and go before the record does.
  const checkpoints = family.flatMap((known) => {
    const own = removableRefs(known, refsOfRun(refs, known.run.id), undefined).refs;
    return own.map(({ name }) => runRef(known.run.id, name));
  });
  const commits = refs
    .filter(({ name }) => !GIVEN.test(name) && !checkpoints.includes(name))
    .map(({ commit }) => commit);
  const pushed = runs.flatMap((run) => pushedCommit(run) ?? []).map((commit) => `^${commit}`);
  const elsewhere = ['--remotes', '--tags', ...(isMirror ? [] : ['--branches'])];
  const input = [...commits, ...pushed].map((line) => `${line}\n`).join('');
  const asked = ['rev-list', '--ignore-missing', '--stdin', '--not', ...elsewhere];
  const onlyHere = new Set(lines(await repo.git(asked, { input })));
  const spare = refs.filter(
    ({ name, commit }) => !onlyHere.has(commit) && !checkpoints.includes(name),
  );
  return { spare, hasLast: onlyHere.size > 0 };
}

async function workHold(backend: Backend, family: Family): Promise<Hold | undefined> {
  const { home } = backend.options;
  const roots = family.filter(({ run, root }) => run === root).map(({ run }) => run);
  if (roots.some(isResumable)) return 'onlyCopy';
  const setAside = family.flatMap(({ run }) => partsOfRun(home, run.id).setAside);
  if (setAside.some((dir) => listDir(dir).length > 0)) return 'personsWork';
  if (!hasRefs(backend, family)) return undefined;

  const [{ run: latest }] = family;
  if (!isGitUrl(latest.repo) && !existsSync(latest.gitDir ?? latest.repo)) return 'repositoryGone';
  const repo = await repositoryOf(backend, latest);
  // Its checkpoints may have gone while a branch had the change, before that branch was reset.
  const last = lastToFinish(roots.filter(({ commit }) => commit));
  // A `gc` that was killed may have removed the note of where it landed.
  if (last && !wasForgotten(home, last.id) && !(await isDelivered(repo, last))) return 'notLanded';
  // Refs can stay behind in the user's repository, but nobody would look for them in a mirror.
  const isStranded = isGitUrl(latest.repo) && (await sortRefs(repo, family)).hasLast;
  return isStranded ? 'unpushed' : undefined;
}

/** A follow-up may have come and gone since the survey. It is found only through those before it. */
async function hasGrown(backend: Backend, first: string, ids: string[]): Promise<boolean> {
  const { runs } = await runsOnBranch(first, async (id) => (await findRun(backend, id))?.status);
  return runs.some(({ id }) => !ids.includes(id));
}

/** Temporal's part goes last, and the first run's last of all, so the next `gc` finds what a killed one left. */
async function forget(backend: Backend, family: Family): Promise<void> {
  const { home } = backend.options;
  const runs = runsOf(family);
  for (const { id } of runs) noteForgotten(home, id);
  if (hasRefs(backend, family)) {
    const repo = await repositoryOf(backend, family[0].run);
    await deleteRefs(repo, (await sortRefs(repo, family)).spare);
  }
  for (const { id } of runs) await removeTree(home.run(id));
  const executionsOf = async ({ id }: RunStatus) =>
    (
      await listExecutions(backend, `WorkflowId = '${id}' AND ExecutionStatus != 'Running'`)
    ).toReversed();
  await deleteExecutions(backend, (await Promise.all(runs.map(executionsOf))).flat());
  // An intake names a run after its issue, and would start it again if it found no trace of it.
  for (const run of runs) if (!forgeOf(run)) await clearForgotten(home, run.id);
}

/** A watcher's check of a head is evidence for the run that began the watch. */
function firstOf({ root }: KnownRun, ids: Set<string>): string {
  const watched = root.verifies && /^(.+)-v\d+$/.exec(root.id)?.[1];
  return watched && ids.has(watched) ? watched : familyOf(root);
}

/** `others` are the items of every other kind. A record goes only after all those of its runs. */
export async function recordItems(backend: Backend, runs: KnownRun[], others: Found[]) {
  const { home, env } = backend.options;
  const allIds = new Set(runs.map(({ run }) => run.id));
  const families = new Map<string, Family>();
  for (const known of runs.toSorted((a, b) => a.run.startedAt.localeCompare(b.run.startedAt))) {
    const first = firstOf(known, allIds);
    families.set(first, [known, ...(families.get(first) ?? [])]);
  }

  const items = [...families].map(([first, family]): Found => {
    const ids = family.map(({ run }) => run.id);
    const each = family.map((known) => ofRun(backend, known.run.id, known));
    const common = ofRun(backend, first, family.find(({ run }) => run.id === first) ?? family[0]);
    return {
      ...common,
      kind: 'records',
      hold: each.find(({ hold }) => hold)?.hold,
      usedAt: Math.max(...each.map(({ usedAt }) => usedAt)),
      fromEarlierRelease: each.some(({ fromEarlierRelease }) => fromEarlierRelease),
      usedBy: others.filter(({ name }) => ids.includes(name)),
      paths: ids.flatMap((id) => partsOfRun(home, id).records),
      async isStillIdle() {
        // The server may take a minute or more to delete what an earlier `gc` has forgotten.
        const isIdle = (await common.isStillIdle()) || !(await findRun(backend, first));
        return isIdle && !(await hasGrown(backend, first, ids));
      },
      inspect: () => workHold(backend, family),
      remove: () => forget(backend, family),
    };
  });
  const paths = items.flatMap((item) => item.paths);
  const sizes = await sizesOf(paths, runEnvironment(env));
  return items.map((item) => ({ ...item, bytes: totalOf(item.paths, sizes) }));
}
