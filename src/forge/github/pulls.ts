// Reading and opening pull requests.
import { type IssueRef, type RepoName, sameRepo } from '../../domain/forge/forge.js';
import { repoNamed } from './address.js';
import { type GitHub, PAGE } from './client.js';
import { type Remark, remarkOf } from './issues.js';
import { bears, type Mark, marked } from '../writes/marks.js';
import { GitHubError, unlessMissing } from './errors.js';

export interface Pull extends Remark {
  ref: IssueRef;
  title: string;
  open: boolean;
  fromFork: boolean;
  head: { branch: string; commit: string };
  base: { branch: string; commit: string };
}

type Payload = Parameters<typeof remarkOf>[0] & {
  number: number;
  html_url: string;
  title: string;
  state: string;
  head: { ref: string; sha: string; repo: { full_name: string } | null };
  base: { ref: string; sha: string };
};

function pullOf({ head, base, ...data }: Payload, { owner, repo }: RepoName): Pull {
  return {
    ...remarkOf(data),
    ref: { owner, repo, number: data.number, url: data.html_url },
    title: data.title,
    open: data.state === 'open',
    fromFork: !sameRepo({ owner, repo }, repoNamed(head.repo?.full_name ?? '') ?? null),
    head: { branch: head.ref, commit: head.sha },
    base: { branch: base.ref, commit: base.sha },
  };
}

export async function readPull({ api }: GitHub, item: Omit<IssueRef, 'url'>): Promise<Pull> {
  const { owner, repo, number } = item;
  const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}';
  return pullOf((await api.request(route, { owner, repo, pull_number: number })).data, item);
}

/** Those whose head is `owner:branch`. */
export async function pullsFrom(
  { api }: GitHub,
  { owner, repo }: RepoName,
  head: string,
  state: 'open' | 'all',
) {
  const query = { owner, repo, head, state, ...PAGE };
  const pulls = await api.paginate('GET /repos/{owner}/{repo}/pulls', query);
  return pulls.map((data) => pullOf(data, query));
}

interface Draft {
  /** `owner:branch`, and that owner's repository where it is known. */
  head: string;
  from?: RepoName;
  base: string | null;
  title: string;
  body: string;
  mark: Mark;
}

/** Opens a draft against `base` if GitHub has that branch, and otherwise against the default one. */
export async function openDraft(
  github: GitHub,
  { owner, repo }: RepoName,
  draft: Draft,
): Promise<string> {
  const { api } = github;
  const { head, from, title, mark } = draft;
  const earlier = await pullsFrom(github, { owner, repo }, head, 'all');
  const found = earlier.find(bears(mark)) ?? earlier.find(({ open }) => open);
  if (found) return found.ref.url;

  const exists = (branch: string) =>
    unlessMissing(
      api.request('GET /repos/{owner}/{repo}/branches/{branch}', { owner, repo, branch }),
    );
  const base =
    draft.base && (await exists(draft.base))
      ? draft.base
      : (await api.request('GET /repos/{owner}/{repo}', { owner, repo })).data.default_branch;
  const fields = { owner, repo, head, base, title, body: marked(mark, draft.body), draft: true };
  // The owner in `head` does not tell a fork from its upstream when one organisation has both.
  const isSibling =
    from && sameRepo(from, { owner, repo: from.repo }) && !sameRepo(from, { owner, repo });
  const fork = isSibling ? { head_repo: `${from.owner}/${from.repo}` } : {};
  const create = (more = {}) =>
    api.request('POST /repos/{owner}/{repo}/pulls', { ...fields, ...fork, ...more });
  const { data } = await create().catch((error: unknown) => {
    // By default it lets maintainers push to a fork's branch, which not every token may grant.
    if (!(error instanceof GitHubError && /fork.collab/i.test(error.message))) throw error;
    return create({ maintainer_can_modify: false });
  });
  return data.html_url;
}
