// What --watch and --add-to-pr ask of a request, and of the pull request that it names.
import type { Config } from '../../domain/config.js';
import { InputError, known } from '../../domain/errors.js';
import { type ForgeSpec, sameRepo } from '../../domain/forge/forge.js';
import type { Authority } from '../../domain/forge/authority.js';
import type { WatchTerms } from '../../domain/pulls/terms.js';
import type { Forge, Item } from '../../forge/forge.js';
import type { RunRequest } from '../request.js';

const USUAL_BUDGET_USD = 20;

export const addsToPull = ({ pr, watch, addToPr }: RunRequest) =>
  pr !== undefined && Boolean(watch || addToPr);

/** With nothing to do first, the run only checks the pull request, and then hands it to a watcher. */
export function asWatchRequest(request: RunRequest): RunRequest {
  const { watch, addToPr, pr, task, file, plan, graph, panel, verify } = request;
  if ((watch || addToPr) && (panel ?? verify)) {
    throw new InputError(
      `--${watch ? 'watch' : 'add-to-pr'} is for \`quintet run\`.`,
      'Leave it out.',
    );
  }
  if (addToPr && pr === undefined) {
    throw new InputError('--add-to-pr needs --pr, to name it.', 'Add --pr NUMBER.');
  }
  const hasTask = Boolean(task?.trim()) || (file ?? plan ?? graph) !== undefined;
  return watch && pr !== undefined && !hasTask ? { ...request, verify: {} } : request;
}

/** A configuration may allow `merge` for the runs that are watched. The others then do without. */
export function withinWatch(request: RunRequest, given: Authority[]): Authority[] {
  const needed: Authority[] = request.pr === undefined ? ['push', 'pr'] : ['push'];
  if ((request.watch || request.addToPr) && !needed.every((name) => given.includes(name))) {
    throw new InputError(
      request.watch ? `--watch needs --allow ${needed.join()}.` : '--add-to-pr needs --allow push.',
      request.watch ? 'For all that it can do: --allow comment,push,pr,merge' : 'Add that.',
    );
  }
  if (request.watch) return given;
  if (request.allow?.includes('merge')) {
    throw new InputError('Only a watcher merges.', 'Add --watch, or leave out --allow merge.');
  }
  return given.filter((name) => name !== 'merge');
}

export function watchTermsOf(request: RunRequest, config: Config): WatchTerms | undefined {
  if (!request.watch) return undefined;
  const { forge, watch, limits } = config;
  return {
    ...watch,
    pollMs: forge.poll,
    budgetUsd: watch.budgetUsd ?? request.budget ?? limits.budgetUsd ?? USUAL_BUDGET_USD,
    budgetTokens: request.budgetTokens ?? limits.budgetTokens ?? null,
  };
}

export function watchNotices({ watch, allow, addsTo }: ForgeSpec): string[] {
  if (!watch) return [];
  return [
    !allow.includes('comment') && 'Without --allow comment, the watcher answers no review.',
    addsTo &&
      !allow.includes('pr') &&
      'Without --allow pr, the watcher leaves the description, and a draft, as they are.',
  ].filter((notice) => typeof notice === 'string');
}

/** Where a pull request's own branch is, once it is known to be one that a run may push to. */
export async function ownBranchOf(forge: Forge, spec: ForgeSpec, item: Item) {
  const origin = known(spec.origin, 'repository');
  const { open, head, base, headRepo, ref } = await forge.readPullState(item);
  if (!open) {
    throw new InputError(
      `${ref.url} is closed, so nothing can be added to it.`,
      'Reopen it, or start a run with no --pr.',
    );
  }
  const { owner, repo } = spec.pushTo;
  const isOwn = sameRepo(origin, headRepo);
  if (!headRepo || !(isOwn || (owner && repo && sameRepo({ owner, repo }, headRepo)))) {
    const fork = headRepo ? `${headRepo.owner}/${headRepo.repo}` : 'that has been deleted';
    throw new InputError(
      `${ref.url} comes from the fork ${fork}.`,
      'To push there, add it as a remote, and name that in quintet.yaml as github.remote.',
    );
  }
  if (head.branch === (await forge.defaultBranch(headRepo))) {
    throw new InputError(
      `${ref.url} comes from ${head.branch}, and Quintet never pushes to a default branch.`,
      'Open the pull request from another branch.',
    );
  }
  return { addsTo: head.branch, baseBranch: base.branch, ...(isOwn && { pushTo: origin }) };
}
