// Reading a pull request's review threads.
import type { IssueRef } from '../../domain/forge/forge.js';
import { oneLine } from '../../domain/text.js';
import type { GitHub } from './client.js';
import { type Remark, remarkOf } from './issues.js';
import { GitHubError } from './errors.js';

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
