// The port's calls, on Gitea's API.
import { type RepoName, sameRepo } from '../../domain/forge/forge.js';
import { ForgeError, unlessMissing } from '../errors.js';
import type { ForgeApi, Head, WatchApi } from '../forge.js';
import { at, type Connection, createClient } from './client.js';
import {
  asDraft,
  commentOf,
  type IssueJson,
  issueOf,
  type PostJson,
  type PullJson,
  pullOf,
  type RepoJson,
  repoOf,
} from './payloads.js';
import { unresolvedThreads } from './reviews.js';
import { createWatchApi } from './watching.js';

const oldestFirst = <Each extends { id: number }>(list: Each[]) => list.sort((a, b) => a.id - b.id);

const sourceOf = (head: Head, upstream: RepoName): RepoName => ({
  owner: head.owner ?? upstream.owner,
  repo: head.repo ?? upstream.repo,
});

export function createApi(connection: Connection): ForgeApi & WatchApi {
  const client = createClient(connection);
  const { get, list, write } = client;
  return {
    ...createWatchApi(client),

    readIssue: async (item) => issueOf(await get(at(item, 'issues', item.number)), item),
    async listIssues(repo, { state, label, since }) {
      const query = { type: 'issues', state, since, labels: label };
      const listed = await list<IssueJson>(at(repo, 'issues'), query);
      const isLabel = (name: string) => name.toLowerCase() === label?.toLowerCase();
      // Asked for a label that the repository lacks, Gitea lists every issue.
      return oldestFirst(listed)
        .map((data) => issueOf(data, repo))
        .filter(({ labels }) => label === undefined || labels.some(isLabel));
    },
    createIssue: async (repo, { title, body }) =>
      issueOf(await write('POST', at(repo, 'issues'), { title, body }), repo),
    async editIssue(item, body) {
      await write('PATCH', at(item, 'issues', item.number), { body });
    },
    async listLinks(item, kind) {
      if (kind === 'subIssues') return undefined;
      // A repository can switch dependencies off.
      const listing = list<IssueJson>(at(item, 'issues', item.number, 'dependencies'));
      const listed = await unlessMissing(listing);
      return listed && oldestFirst(listed).map((data) => issueOf(data, item));
    },
    async addLink(item, kind, { ref: { owner, repo, number: index } }) {
      if (kind === 'subIssues') {
        throw new ForgeError({ message: 'Gitea has no sub-issues.', lasting: true }, 'invalid');
      }
      await write('POST', at(item, 'issues', item.number, 'dependencies'), { owner, repo, index });
    },

    async listComments(item, since) {
      const listed = await list<PostJson>(at(item, 'issues', item.number, 'comments'), { since });
      return oldestFirst(listed).map(commentOf);
    },
    addComment: async (item, body) =>
      commentOf(await write('POST', at(item, 'issues', item.number, 'comments'), { body })),
    async editComment(item, id, body) {
      await write('PATCH', at(item, 'issues', 'comments', id), { body });
    },

    readPull: async (item) => pullOf(await get(at(item, 'pulls', item.number)), item),
    async listPulls(repo, head, state, since) {
      // Gitea has no filter by branch, and a large project has thousands of closed ones.
      const isRecent = ({ updated_at }: PullJson) =>
        !since || Date.parse(updated_at) >= Date.parse(since);
      const path = at(repo, 'pulls');
      const query = { state: 'closed', sort: 'recentupdate' };
      const open = await list<PullJson>(path, { state: 'open', sort: 'oldest' });
      const closed =
        state === 'all' ? await list<PullJson>(path, query, (page) => page.filter(isRecent)) : [];
      return oldestFirst([...open, ...closed])
        .filter((data) => data.head.label === head.branch)
        .filter((data) => sameRepo(sourceOf(head, repo), repoOf(data.head)))
        .map((data) => pullOf(data, repo));
    },
    async createDraft(repo, { head: from, base, title, body }) {
      const source = sourceOf(from, repo);
      const head = sameRepo(source, repo) ? from.branch : `${source.owner}:${from.branch}`;
      const fields = { head, base, title: asDraft(title), body };
      return pullOf(await write('POST', at(repo, 'pulls'), fields), repo).ref;
    },
    unresolvedThreads: (pull) => unresolvedThreads(client, pull),
    hasBranch: async (repo, branch) =>
      Boolean(await unlessMissing(get(at(repo, 'branches', branch)))),
    defaultBranch: async (repo) => (await get<RepoJson>(at(repo))).default_branch,
  };
}
