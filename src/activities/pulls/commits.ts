// A pull request's commits, brought from the forge into the repository.
import { known, QuintetError } from '../../domain/errors.js';
import type { ForgeSpec, RepoName } from '../../domain/forge/forge.js';
import type { ConnectedRun } from '../../forge/forge.js';
import { fetchCommits } from '../../forge/transfer.js';
import { checkpointOf } from '../../git/history/commits.js';
import type { Repository } from '../../git/repository.js';

/** `remoteRepo` has the credentials for fetching and pushing. */
export interface WithRemote {
  remoteRepo: Repository;
  signal: AbortSignal;
}

/** The repository that has the pull request's branch. */
function headRepoOf({ pushTo: { owner, repo }, origin }: ForgeSpec): RepoName {
  return owner && repo ? { owner, repo } : known(origin, 'repository');
}

async function requireTip({ forge }: ConnectedRun, repo: RepoName, branch: string) {
  const tip = await forge.branchTip(repo, branch);
  if (tip) return tip;
  throw new QuintetError(
    `${repo.owner}/${repo.repo} no longer has the branch ${branch}.`,
    'Restore it, or cancel the run.',
  );
}

/** The branch is asked, because the pull request learns of a push only a little later. */
export const headTip = (run: ConnectedRun) =>
  requireTip(run, headRepoOf(run.forgeSpec), known(run.forgeSpec.addsTo, 'branch'));

export const baseTip = (run: ConnectedRun, onto: string) =>
  requireTip(run, known(run.forgeSpec.origin, 'repository'), onto);

export function fetchHead({ forge, forgeSpec }: ConnectedRun, deps: WithRemote, head: string) {
  const from = { remote: forgeSpec.pushTo.remote, signal: deps.signal };
  return fetchCommits(forge, deps.remoteRepo, { ...from, commits: [head] });
}

/** Fetches both, and gives them with the commit at which they part. */
export async function fetchEnds(
  run: ConnectedRun,
  deps: WithRemote,
  ends: { head: string; tip: string },
) {
  const { remoteRepo: repo, signal } = deps;
  const { remote } = known(run.forgeSpec.origin, 'repository');
  await fetchHead(run, deps, ends.head);
  await fetchCommits(run.forge, repo, { remote, signal, commits: [ends.tip] });
  const shared = await repo.git(['merge-base', ends.tip, ends.head], { allow: [1] });
  if (!shared) {
    throw new QuintetError(
      'The pull request has no history in common with its base here.',
      'In a shallow clone, run: git fetch --unshallow',
    );
  }
  const [head, tip, fork] = await Promise.all([
    checkpointOf(repo, ends.head),
    checkpointOf(repo, ends.tip),
    checkpointOf(repo, shared),
  ]);
  return { head, tip, fork };
}
