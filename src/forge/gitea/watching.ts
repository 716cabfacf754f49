// The calls of a pull request's watcher, on Gitea. It cannot rerun a job, and limits no requests.
import pRetry from 'p-retry';
import type { RepoName } from '../../domain/forge/forge.js';
import type { Fit } from '../../domain/pulls/facts.js';
import { ForgeError, unlessDenied, unlessMissing } from '../errors.js';
import type { Item, WatchApi } from '../forge.js';
import { hasWriteAccess } from './access.js';
import { at, type Client } from './client.js';
import { finishMerge } from './closing.js';
import { listJobs, readLog } from './jobs.js';
import { asReady, type PullJson, pullOf, type RepoJson, repoOf } from './payloads.js';
import { listReviews, replyInThread } from './reviews.js';

interface BranchJson {
  commit: { id: string };
  effective_branch_protection_name: string;
}

const pullAt = (pull: Item, ...parts: string[]) => at(pull, 'pulls', pull.number, ...parts);

/** The repository's own choice, if it still allows that. */
function styleOf(repo: RepoJson): string {
  const allowed = Object.entries({
    merge: repo.allow_merge_commits,
    squash: repo.allow_squash_merge,
    rebase: repo.allow_rebase,
    'rebase-merge': repo.allow_rebase_explicit,
    'fast-forward-only': repo.allow_fast_forward_only_merge,
  }).flatMap(([style, isAllowed]) => (isAllowed ? style : []));
  return allowed.find((style) => style === repo.default_merge_style) ?? allowed[0] ?? 'merge';
}

export function createWatchApi(client: Client): WatchApi {
  const { get, write } = client;
  const readBranch = (repo: RepoName, branch: string) =>
    unlessMissing(get<BranchJson>(at(repo, 'branches', branch)));

  /** Only an administrator's token may read a branch's rules. */
  async function needsTip(repo: RepoName, { base }: PullJson): Promise<boolean> {
    if (base.repo && styleOf(base.repo) === 'fast-forward-only') return true;
    const name = (await readBranch(repo, base.label))?.effective_branch_protection_name;
    if (!name) return false;
    const rules = get<{ block_on_outdated_branch: boolean }>(at(repo, 'branch_protections', name));
    return (await unlessDenied(rules))?.block_on_outdated_branch ?? false;
  }

  async function fitOf(repo: RepoName, data: PullJson): Promise<Fit> {
    if (data.state !== 'open') return 'unknown';
    const isBehind = data.merge_base !== data.base.sha;
    // `mergeable` is false for every draft, and while Gitea is still trying the merge.
    if (!data.mergeable) return data.draft || !isBehind ? 'unknown' : 'conflicts';
    return isBehind && (await needsTip(repo, data)) ? 'behind' : 'fits';
  }

  return {
    async readPullState(pull) {
      const data = await get<PullJson>(pullAt(pull));
      return {
        ...pullOf(data, pull),
        draft: data.draft,
        mergedAs: data.merged ? (data.merge_commit_sha ?? data.head.sha) : null,
        fit: await fitOf(pull, data),
        headRepo: repoOf(data.head),
      };
    },
    listJobs: (repo, commit) => listJobs(client, repo, commit),
    listReviews: (pull) => listReviews(client, pull),
    branchTip: async (repo, branch) => (await readBranch(repo, branch))?.commit.id,
    hasWriteAccess: (repo, login) => hasWriteAccess(client, repo, login),

    async editPull(pull, body) {
      await write('PATCH', pullAt(pull), { body });
    },
    async markReady(pull) {
      const { title, draft } = await get<PullJson>(pullAt(pull));
      if (asReady(title) !== title) await write('PATCH', pullAt(pull), { title: asReady(title) });
      else if (draft) {
        const message =
          'Its title starts with a word for drafts that only this Gitea knows. Remove that by hand.';
        throw new ForgeError({ message, lasting: true });
      }
    },
    async merge(pull, commit, method) {
      const style = method ?? styleOf(await get<RepoJson>(at(pull)));
      const fields = { Do: style, head_commit_id: commit };
      await pRetry(() => write('POST', pullAt(pull, 'merge'), fields), {
        retries: 3,
        shouldRetry: ({ error }) => error instanceof ForgeError && error.reason === 'busy',
      });
    },

    finishMerge: (pull) => finishMerge(client, pull),
    readLog: (repo, job) => readLog(client, repo, job),
    replyInThread: (pull, thread, body) => replyInThread(client, pull, thread, body),
  };
}
