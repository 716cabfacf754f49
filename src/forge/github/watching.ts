// The calls of a pull request's watcher, on GitHub.
import type { RepoName } from '../../domain/forge/forge.js';
import type { MergeMethod, Review } from '../../domain/pulls/facts.js';
import { unlessMissing } from '../errors.js';
import type { Item, WatchApi } from '../forge.js';
import type { Client, Clients } from './client.js';
import { refusedTo } from './errors.js';
import { listJobs, readLog, rerunJob } from './jobs.js';
import { pullStateOf } from './payloads.js';

const REPO = '/repos/{owner}/{repo}';
const PULL = `${REPO}/pulls/{pull_number}`;
const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes',
  COMMENTED: 'commented',
  DISMISSED: 'dismissed',
};
// REST has no call for this.
const MARK_READY = `mutation ($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId }
}`;

const at = ({ owner, repo, number }: Item) => ({ owner, repo, pull_number: number });

async function listReviews(api: Client, pull: Item): Promise<Review[]> {
  const query = { ...at(pull), per_page: 100 };
  const reviews = await api.paginate(`GET ${PULL}/reviews`, query);
  const comments = reviews.length > 0 ? await api.paginate(`GET ${PULL}/comments`, query) : [];
  return reviews.flatMap(({ id, user, state, commit_id, body, html_url }) => {
    const verdict = VERDICTS[state];
    if (!verdict) return [];
    const own = comments.filter((each) => each.pull_request_review_id === id);
    return {
      id: Number(id),
      author: user?.login ?? 'ghost',
      byBot: user?.type === 'Bot',
      verdict,
      commit: commit_id,
      body,
      url: html_url,
      comments: own.map((each) => ({
        id: Number(each.id),
        thread: Number(each.in_reply_to_id ?? each.id),
        path: each.path,
        line: each.line ?? each.original_line ?? null,
        body: each.body,
        url: each.html_url,
      })),
    };
  });
}

async function allowedMethod(api: Client, { owner, repo }: RepoName): Promise<MergeMethod> {
  const { data } = await api.request(`GET ${REPO}`, { owner, repo });
  if (data.allow_merge_commit !== false) return 'merge';
  return data.allow_squash_merge === false ? 'rebase' : 'squash';
}

export function createWatchApi({ api, direct, allowance }: Clients): WatchApi {
  const read = async (pull: Item) => (await api.request(`GET ${PULL}`, at(pull))).data;
  return {
    readPullState: async (pull) => pullStateOf(await read(pull), pull),
    listJobs: (repo, commit) => listJobs(api, repo, commit),
    listReviews: (pull) => listReviews(api, pull),
    async branchTip({ owner, repo }, branch) {
      const reading = api.request(`GET ${REPO}/branches/{branch}`, { owner, repo, branch });
      return (await unlessMissing(reading))?.data.commit.sha;
    },
    async hasWriteAccess({ owner, repo }, username) {
      const route = `GET ${REPO}/collaborators/{username}/permission`;
      const answer = await unlessMissing(api.request(route, { owner, repo, username }));
      return ['admin', 'write'].includes(answer?.data.permission ?? 'none');
    },

    async editPull(pull, body) {
      await direct.request(`PATCH ${PULL}`, { ...at(pull), body });
    },
    async markReady(pull) {
      const { draft, node_id: id } = await read(pull);
      if (draft) await api.graphql(MARK_READY, { id }).catch(refusedTo('mark it as ready'));
    },
    async merge(pull, sha, method) {
      const merge_method = method ?? (await allowedMethod(api, pull));
      await api.request(`PUT ${PULL}/merge`, { ...at(pull), sha, merge_method });
    },

    readLog: (repo, job) => readLog(api, repo, job),
    rerunJob: (repo, job) => rerunJob(api, repo, job),
    async replyInThread(pull, comment_id, body) {
      const route = `POST ${PULL}/comments/{comment_id}/replies`;
      await api.request(route, { ...at(pull), comment_id, body });
    },
    allowance,
  };
}
