// The port's calls, on GitHub's REST API.
import { type RepoName, sameRepo } from '../../domain/forge/forge.js';
import { ForgeError, unlessMissing } from '../errors.js';
import type { ForgeApi, Head, Item, WatchApi } from '../forge.js';
import { type Connection, createClients } from './client.js';
import { commentOf, issueOf, pullOf } from './payloads.js';
import { unresolvedThreads } from './threads.js';
import { createWatchApi } from './watching.js';

const REPO = '/repos/{owner}/{repo}';
const ISSUE = `${REPO}/issues/{issue_number}`;
const PAGE = { per_page: 100 };
const LINKS = {
  subIssues: { path: `${ISSUE}/sub_issues`, field: 'sub_issue_id' },
  blockers: { path: `${ISSUE}/dependencies/blocked_by`, field: 'issue_id' },
} as const;

const at = ({ owner, repo, number }: Item) => ({ owner, repo, issue_number: number });
const labelOf = ({ owner, branch }: Head) => `${owner}:${branch}`;

/** The owner alone does not tell a fork from its upstream when one organisation has both. */
function siblingFork({ owner, repo }: Head, upstream: RepoName) {
  const sameOwner = owner?.toLowerCase() === upstream.owner.toLowerCase();
  const isSibling = sameOwner && repo && !sameRepo({ owner, repo }, upstream);
  return isSibling ? { head_repo: `${owner}/${repo}` } : {};
}

export function createApi(connection: Connection): ForgeApi & WatchApi {
  const clients = createClients(connection);
  const { api, direct } = clients;
  return {
    ...createWatchApi(clients),
    readIssue: async (item) => issueOf((await api.request(`GET ${ISSUE}`, at(item))).data, item),
    async listIssues({ owner, repo }, { state, label: labels, since }) {
      const order = { sort: 'created', direction: 'asc' } as const;
      const query = { owner, repo, state, labels, since, ...PAGE, ...order };
      const listed = await api.paginate(`GET ${REPO}/issues`, query);
      return listed.map((data) => issueOf(data, query)).filter(({ isPull }) => !isPull);
    },
    async createIssue({ owner, repo }, { title, body }) {
      const { data } = await api.request(`POST ${REPO}/issues`, { owner, repo, title, body });
      return issueOf(data, { owner, repo });
    },
    async editIssue(item, body) {
      await direct.request(`PATCH ${ISSUE}`, { ...at(item), body });
    },
    async listLinks(item, kind) {
      // An older GitHub Enterprise has no such route.
      const listing = api.paginate(`GET ${LINKS[kind].path}`, { ...at(item), ...PAGE });
      return (await unlessMissing(listing))?.map((data) => issueOf(data, item));
    },
    async addLink(item, kind, { id }) {
      const route: string = `POST ${LINKS[kind].path}`;
      await api.request(route, { ...at(item), [LINKS[kind].field]: id });
    },

    listComments: async (item, since) =>
      (await api.paginate(`GET ${ISSUE}/comments`, { ...at(item), ...PAGE, since })).map(commentOf),
    addComment: async (item, body) =>
      commentOf((await api.request(`POST ${ISSUE}/comments`, { ...at(item), body })).data),
    async editComment({ owner, repo }, id, body) {
      const fields = { owner, repo, comment_id: id, body };
      await api.request(`PATCH ${REPO}/issues/comments/{comment_id}`, fields);
    },

    async readPull({ owner, repo, number }) {
      const query = { owner, repo, pull_number: number };
      return pullOf((await api.request(`GET ${REPO}/pulls/{pull_number}`, query)).data, query);
    },
    async listPulls({ owner, repo }, head, state) {
      const query = { owner, repo, head: labelOf(head), state, ...PAGE };
      return (await api.paginate(`GET ${REPO}/pulls`, query)).map((data) => pullOf(data, query));
    },
    async createDraft({ owner, repo }, { head, base, title, body }) {
      const fork = siblingFork(head, { owner, repo });
      const fields = { owner, repo, head: labelOf(head), base, title, body, draft: true, ...fork };
      const create = (more = {}) => api.request(`POST ${REPO}/pulls`, { ...fields, ...more });
      const { data } = await create().catch((error: unknown) => {
        // By default it lets maintainers push to a fork's branch, which not every token may grant.
        if (!(error instanceof ForgeError && /fork.collab/i.test(error.message))) throw error;
        return create({ maintainer_can_modify: false });
      });
      return { owner, repo, number: data.number, url: data.html_url };
    },
    unresolvedThreads: (pull) => unresolvedThreads(api, pull),
    async hasBranch({ owner, repo }, branch) {
      const reading = api.request(`GET ${REPO}/branches/{branch}`, { owner, repo, branch });
      return Boolean(await unlessMissing(reading));
    },
    defaultBranch: async ({ owner, repo }) =>
      (await api.request(`GET ${REPO}`, { owner, repo })).data.default_branch,
  };
}
