// For the embedded server, because loading the gRPC SDK takes longer than all else in a command.
import http from 'node:http';
import { json } from 'node:stream/consumers';
import type { Calls, Transport } from './transport.js';

type Route = { path: string; query?: Record<string, string | boolean | undefined> };

/** A route with a `query` is a GET; any other takes the request as the body of a POST. */
const ROUTES: { [Name in keyof Calls]: (request: Calls[Name][0]) => Route } = {
  describeWorkflowExecution: ({ execution }) => ({ path: `/${execution.workflowId}`, query: {} }),
  listWorkflowExecutions: (query) => ({ path: '', query }),
  getWorkflowExecutionHistory: ({ execution, ...query }) => ({
    path: `/${execution.workflowId}/history`,
    query: { ...query, 'execution.runId': execution.runId },
  }),
  startWorkflowExecution: ({ workflowId }) => ({ path: `/${workflowId}` }),
  signalWorkflowExecution: ({ workflowExecution, signalName }) => ({
    path: `/${workflowExecution.workflowId}/signal/${signalName}`,
  }),
  requestCancelWorkflowExecution: ({ workflowExecution }) => ({
    path: `/${workflowExecution.workflowId}/cancel`,
  }),
  queryWorkflow: ({ execution, query }) => ({
    path: `/${execution.workflowId}/query/${query.queryType}`,
  }),
};

export function httpTransport(origin: string): Transport {
  const agent = new http.Agent({ keepAlive: true });
  return {
    async call(name, request, signal) {
      const { path, query } = ROUTES[name](request);
      const url = new URL(
        `/api/v1/namespaces/default/workflows${path}?noPayloadShorthand=true`,
        origin,
      );
      for (const [key, value] of Object.entries(query ?? {})) {
        if (value) url.searchParams.set(key, String(value));
      }
      const response = await new Promise<http.IncomingMessage>((resolve, reject) =>
        http
          .request(url, { method: query ? 'GET' : 'POST', agent, signal }, resolve)
          .on('error', reject)
          .end(query ? undefined : JSON.stringify(request)),
      );
      const body = await json(response);
      if (response.statusCode === 200) return body as never;
      const { message, code } = body as { message: string; code: number };
      throw Object.assign(new Error(message), { code });
    },
    close: async () => agent.destroy(),
  };
}
