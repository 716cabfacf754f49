// Reading and opening pull requests.
import { type IssueRef, type RepoName, sameRepo } from '../domain/github.js';
import { oneLine } from '../domain/text.js';
import { repoNamed } from './address.js';
import { type GitHub, GitHubError, PAGE, unlessMissing } from './client.js';
import { type Remark, remarkOf } from './issues.js';
import { bears, type Mark, marked } from './marks.js';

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

/** Opens a draft against `base` if GitHub has that branch, and otherwise against the default one. */
export async function openDraft(
  github: GitHub,
  { owner, repo }: RepoName,
  draft: { head: string; base: string | null; title: string; body: string; mark: Mark },
): Promise<string> {
  const { api } = github;
  const { head, title, mark } = draft;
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
  return (await api.request('POST /repos/{owner}/{repo}/pulls', fields)).data.html_url;
}

export interface Thread {
  path: string;
  line: number | null;
  outdated: boolean;
  remarks: Remark[];
  /** How many later remarks were not read. */
  more: number;
}

// Only GraphQL says whether a thread is resolved.
const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isResolved isOutdated path line originalLine
          comments(first: 100) { totalCount nodes { body authorAssociation author { login } } }
        }
      }
    }
  }
}`;

interface ThreadPage {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: {
    isResolved: boolean;
    isOutdated: boolean;
    path: string;
    line: number | null;
    originalLine: number | null;
    comments: {
      totalCount: number;
      nodes: { body: string; authorAssociation: string; author: { login: string } | null }[];
    };
  }[];
}

async function threadPage(
  { api }: GitHub,
  { owner, repo, number }: IssueRef,
  after: string | null,
) {
  type Answer = { repository: { pullRequest: { reviewThreads: ThreadPage } } };
  try {
    const answer = await api.graphql<Answer>(THREADS, { owner, repo, number, after });
    return answer.repository.pullRequest.reviewThreads;
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'GraphqlResponseError') throw error;
    const message = `GitHub would not give the review threads. ${oneLine(error.message, 500)}`;
    throw new GitHubError({ message, lasting: true });
  }
}

export async function unresolvedThreads(github: GitHub, pull: IssueRef): Promise<Thread[]> {
  const all: ThreadPage['nodes'] = [];
  let page: ThreadPage | undefined;
  do {
    page = await threadPage(github, pull, page?.pageInfo.endCursor ?? null);
    all.push(...page.nodes);
  } while (page.pageInfo.hasNextPage);
  return all
    .filter(({ isResolved }) => !isResolved)
    .map(({ path, line, originalLine, isOutdated, comments }) => ({
      path,
      line: line ?? originalLine,
      outdated: isOutdated,
      remarks: comments.nodes.map(({ body, author, authorAssociation }) =>
        remarkOf({ body, user: author, author_association: authorAssociation }),
      ),
      more: comments.totalCount - comments.nodes.length,
    }));
}
