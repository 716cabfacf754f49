// Reading a pull request's review threads.
import type { Item, Thread } from '../forge.js';
import type { Client } from './client.js';
import { refusedTo } from './errors.js';
import { postOf } from './payloads.js';

// Only GraphQL says whether a thread is resolved.
const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isResolved isOutdated path line originalLine
          comments(first: 100) { totalCount nodes { fullDatabaseId body authorAssociation author { login } } }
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
      nodes: {
        fullDatabaseId: string;
        body: string;
        authorAssociation: string;
        author: { login: string } | null;
      }[];
    };
  }[];
}

type Answer = { repository: { pullRequest: { reviewThreads: ThreadPage } } };

export async function unresolvedThreads(api: Client, pull: Item): Promise<Thread[]> {
  const { owner, repo, number } = pull;
  const all: ThreadPage['nodes'] = [];
  let page: ThreadPage | undefined;
  do {
    const variables = { owner, repo, number, after: page?.pageInfo.endCursor ?? null };
    const answer: Answer = await api
      .graphql<Answer>(THREADS, variables)
      .catch(refusedTo('give the review threads'));
    page = answer.repository.pullRequest.reviewThreads;
    all.push(...page.nodes);
  } while (page.pageInfo.hasNextPage);
  return all
    .filter(({ isResolved }) => !isResolved)
    .map(({ path, line, originalLine, isOutdated, comments }) => ({
      id: Number(comments.nodes[0]?.fullDatabaseId),
      path,
      line: line ?? originalLine,
      outdated: isOutdated,
      posts: comments.nodes.map(({ body, author, authorAssociation }) =>
        postOf({ body, user: author, author_association: authorAssociation }),
      ),
      more: comments.totalCount - comments.nodes.length,
    }));
}
