// Queries are validated and executed against GitHub's published GraphQL schema.
import type { GraphQLSchema } from 'graphql';
import type { Json } from './description.js';
import type { Site } from './site.js';

let schema: GraphQLSchema | undefined;

export async function answerQuery(site: Site, { query, variables }: Json, pageSize: number) {
  const { buildClientSchema, graphql } = await import('graphql');
  const published: Json = (await import('@octokit/graphql-schema')).schema.json;
  schema ??= buildClientSchema(published.data ?? published, { assumeValid: true });

  const pullRequest = ({ number }: Json) => ({
    reviewThreads({ after }: Json) {
      const threads = site.issues[number - 1]?.pull?.threads ?? [];
      const end = Number(after ?? 0) + pageSize;
      const nodes = threads.slice(end - pageSize, end).map(({ says, ...thread }) => {
        const author = { __typename: 'User', login: 'critic' };
        const comments = says.map((body) => ({ body, author, authorAssociation: 'MEMBER' }));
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
  const rootValue = { repository: { pullRequest } };
  const answer = await graphql({ schema, source: query, variableValues: variables, rootValue });
  if (answer.errors) throw new Error(answer.errors.join('\n'));
  return answer;
}
