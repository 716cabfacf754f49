// For the embedded server, because loading the gRPC SDK takes longer than all else in a command.
import http from 'node:http';
import { request } from '../../local/request.js';
import type { Calls, Transport } from './transport.js';

type Route = { path: string; query?: Record<string, string | number | boolean | undefined> };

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
  signalWithStartWorkflowExecution: ({ workflowId, signalName }) => ({
    path: `/${workflowId}/signal-with-start/${signalName}`,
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
    async call(name, message, signal) {
      const { path, query } = ROUTES[name](message);
      const url = new URL(
        `/api/v1/namespaces/default/workflows${path}?noPayloadShorthand=true`,
        origin,
      );
      for (const [key, value] of Object.entries(query ?? {})) {
        if (value) url.searchParams.set(key, String(value));
      }
      const sent = query ? undefined : JSON.stringify(message);
      const { status, text } = await request(url, { agent, signal }, sent);
      const body: unknown = JSON.parse(text);
      if (status === 200) return body as never;
      const refusal = body as { message: string; code: number };
      throw Object.assign(new Error(refusal.message), { code: refusal.code });
    },
    close: async () => agent.destroy(),
  };
}
