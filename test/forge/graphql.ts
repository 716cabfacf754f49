// Queries are validated and executed against GitHub's published GraphQL schema.
import type { GraphQLSchema } from 'graphql';
import type { Json } from './description.js';
import type { Issue, Site } from './site.js';

let schema: GraphQLSchema | undefined;

/** Those that a test gave whole, and those that reviews have begun. */
function threadsOf(pull: Issue['pull']) {
  const comments = (pull?.reviews ?? []).flatMap((review) => review.comments);
  const begun = comments.filter(
    (each) => comments.find(({ thread }) => thread === each.thread) === each,
  );
  return [
    ...(pull?.threads ?? []).map((thread, index) => ({ ...thread, id: 100_000 + index })),
    ...begun.map(({ id, thread: first, path }) => ({
      id,
      path,
      isResolved: pull?.resolved?.includes(first) ?? false,
      says: comments.filter(({ thread }) => thread === first).map(({ body }) => body),
    })),
  ];
}

export async function answerQuery(site: Site, { query, variables }: Json, pageSize: number) {
  const { buildClientSchema, graphql } = await import('graphql');
  const published: Json = (await import('@octokit/graphql-schema')).schema.json;
  schema ??= buildClientSchema(published.data ?? published, { assumeValid: true });

  const pullRequest = ({ number }: Json) => ({
    reviewThreads({ after }: Json) {
      const threads = threadsOf(site.issues[number - 1]?.pull);
      const end = Number(after ?? 0) + pageSize;
      const nodes = threads.slice(end - pageSize, end).map(({ id, says, ...thread }) => {
        const author = { __typename: 'User', login: 'critic' };
        const comments = says.map((body) => ({
          fullDatabaseId: String(id),
          body,
          author,
          authorAssociation: 'MEMBER',
        }));
        return {
          ...thread,
          isOutdated: false,
          line: 1,
          comments: { totalCount: says.length, nodes: comments },
        };
      });
      return { nodes, pageInfo: { hasNextPage: end < threads.length, endCursor: String(end) } };
    },
  });
  const markPullRequestReadyForReview = ({ input }: Json) => {
    site.issues[Number(input.pullRequestId.replace('PR_', '')) - 1]!.pull!.draft = false;
    return { clientMutationId: null };
  };
  const rootValue = { repository: { pullRequest }, markPullRequestReadyForReview };
  const answer = await graphql({ schema, source: query, variableValues: variables, rootValue });
  if (answer.errors) throw new Error(answer.errors.join('\n'));
  return answer;
}
