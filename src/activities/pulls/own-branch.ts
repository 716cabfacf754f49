// The activities of a run that adds to a pull request's own branch. The forge has that branch, so such
// a run can work on any host, and whatever has become of the branches there.
import { known, QuintetError } from '../../domain/errors.js';
import type { ConnectedRun } from '../../forge/forge.js';
import { pushBranch } from '../../forge/transfer.js';
import { moveBranch } from '../../git/branches.js';
import { listCommits, tipOf } from '../../git/history/commits.js';
import { isAncestor } from '../../git/history/fast-forward.js';
import { runRef } from '../../git/repository.js';
import { loadEnvironment } from '../../store/run-environment.js';
import { saveWatcherEnvironment, watcherId } from '../../store/watchers.js';
import { copyRunFiles, type FoundBranch, messagesOf } from '../branch/follow-up.js';
import { forgeActivity, type ForgeDependencies } from '../forge/forge-activity.js';
import type { RunFiles } from '../run/files.js';
import { baseTip, fetchEnds, fetchHead, headTip, type WithRemote } from './commits.js';

type Deps = ForgeDependencies & WithRemote & RunFiles;

const SHOWN_COMMITS = 20;

async function openPullOf({ forge, forgeSpec }: ConnectedRun) {
  const pull = await forge.readPullState(known(forgeSpec.pull, 'pull request'));
  if (pull.open) return pull;
  throw new QuintetError(
    `${pull.ref.url} has been ${pull.mergedAs ? 'merged' : 'closed'}.`,
    'Start a new run for more.',
  );
}

/** `from` is the run whose conversations go on. */
export const readPullBranch = forgeActivity(
  null,
  async (run, { from }: { from?: string }, deps: Deps): Promise<FoundBranch> => {
    const { spec } = run;
    const { remoteRepo: repo } = deps;
    if (from) copyRunFiles(deps, from);
    const { base } = await openPullOf(run);
    const asked = spec.follows?.pull?.merges;
    const ends = { head: await headTip(run), tip: asked ?? (await baseTip(run, base.branch)) };
    const { head, tip, fork } = await fetchEnds(run, deps, ends);
    // They were fetched under no ref.
    for (const { commit } of [head, tip]) {
      await repo.setRef(runRef(spec.id, `found/${commit}`), commit);
    }
    const adding = { tip: head, parent: head, replaces: [], coAuthors: [], ofPull: true as const };
    // Someone else may have merged it meanwhile.
    if (!asked || fork.commit === asked) return { base: fork, onBranch: { ...adding, theirs: [] } };
    const gained = await listCommits(repo, `-${SHOWN_COMMITS}`, `${fork.commit}..${asked}`);
    return { base: tip, onBranch: { ...adding, merges: asked, theirs: messagesOf(gained) } };
  },
);

/** A convenience: the local branch of the run's name follows, if that loses nothing. */
async function followLocally({ spec }: ConnectedRun, { remoteRepo: repo }: Deps, commit: string) {
  if (!spec.follows || spec.repo.remote?.checkpoints) return;
  const at = (await tipOf(repo, spec.branch))?.commit ?? null;
  if (at && !(await isAncestor(repo, at, commit))) return;
  await moveBranch(repo, { ...spec, follows: undefined }, commit, at).catch((error: unknown) => {
    // It is checked out.
    if (!(error instanceof QuintetError)) throw error;
  });
}

/** `parent` is the head that the run built on. `moved`: the branch is no longer there. */
export const addToPull = forgeActivity(
  'push',
  async (run, { commit, parent }: { commit: string; parent: string }, deps: Deps) => {
    const { forge, forgeSpec } = run;
    const { remoteRepo: repo, signal } = deps;
    const tip = await headTip(run);
    if (tip === parent) {
      await openPullOf(run);
      const to = { remote: forgeSpec.pushTo.remote, branch: known(forgeSpec.addsTo, 'branch') };
      try {
        await pushBranch(forge, repo, { ...to, commit, signal });
      } catch (error) {
        const now = await headTip(run);
        if (now === parent) throw error;
        if (now !== commit) return 'moved';
      }
    } else {
      // An earlier attempt may have pushed, and others may have built on that.
      await fetchHead(run, deps, tip);
      if (!(await isAncestor(repo, commit, tip))) return 'moved';
    }
    await followLocally(run, deps, commit);
    return 'pushed';
  },
);

/** The run forgets its environment as it ends, so the watcher gets a copy. Returns the watcher's id. */
export async function equipWatcher({ home, spec }: RunFiles, { url }: { url: string }) {
  const env = loadEnvironment(home, spec.id);
  if (env) saveWatcherEnvironment(home, spec.id, env);
  return watcherId(url);
}
