// The few calls that the client makes of Temporal's WorkflowService, in their JSON form.
// Loading the gRPC SDK takes longer than all else in a command, so the embedded server is reached
// through its HTTP API; any other server, with its TLS and keys, through the SDK.
import http from 'node:http';
import { json } from 'node:stream/consumers';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { codeOf } from '../domain/errors.js';
import type { Payload } from '../store/payload-keys.js';

interface Payloads {
  payloads?: Payload[];
}
export interface Memo {
  fields?: Record<string, Payload | undefined>;
}
export interface SearchAttributes {
  indexedFields: Record<string, Payload>;
}
interface Execution {
  workflowId: string;
  runId?: string;
}

export interface ExecutionInfo {
  execution: Required<Execution>;
  status: string;
  historyLength?: string;
  /** Text over HTTP, and seconds over gRPC. */
  closeTime?: string | { seconds?: string; nanos?: number };
  memo?: Memo;
}

export interface HistoryEvent {
  eventId: string;
  workflowExecutionStartedEventAttributes?: { input?: Payloads; memo?: Memo };
  workflowPropertiesModifiedEventAttributes?: { upsertedMemo?: Memo };
  activityTaskScheduledEventAttributes?: { activityType: { name: string } };
  activityTaskCompletedEventAttributes?: { scheduledEventId: string; result?: Payloads };
}

/** Each call's request and response. */
interface Calls {
  describeWorkflowExecution: [
    { execution: Execution },
    {
      workflowExecutionInfo: ExecutionInfo;
      pendingActivities?: { activityType: { name: string }; heartbeatDetails?: Payloads }[];
    },
  ];
  listWorkflowExecutions: [
    { query: string; nextPageToken?: string },
    { executions?: ExecutionInfo[]; nextPageToken?: string },
  ];
  getWorkflowExecutionHistory: [
    { execution: Execution; waitNewEvent: boolean; nextPageToken?: string },
    { history?: { events?: HistoryEvent[] }; nextPageToken?: string },
  ];
  startWorkflowExecution: [
    {
      workflowId: string;
      workflowType: { name: string };
      taskQueue: { name: string };
      input: Payloads;
      memo: Memo;
      searchAttributes?: SearchAttributes;
      userMetadata: { summary: Payload };
      /** For gRPC only. */
      workflowTaskTimeout?: { seconds: number };
      requestId: string;
      workflowIdReusePolicy: number;
    },
    unknown,
  ];
  signalWorkflowExecution: [
    { workflowExecution: Execution; signalName: string; input: Payloads; requestId: string },
    unknown,
  ];
  requestCancelWorkflowExecution: [{ workflowExecution: Execution }, unknown];
  queryWorkflow: [
    { execution: Execution; query: { queryType: string } },
    { queryResult?: Payloads },
  ];
}

/** A refusal has the gRPC status as its `code`, over either transport. */
export interface Transport {
  call<Name extends keyof Calls>(
    name: Name,
    request: Calls[Name][0],
    signal?: AbortSignal,
  ): Promise<Calls[Name][1]>;
  close(): Promise<void>;
}

export const NOT_FOUND = 5;
export const ALREADY_EXISTS = 6;

const toBase64 = (text: string) => Buffer.from(text).toString('base64');

/** A search attribute names its `type`. */
export function encode(value: unknown, type?: string): Payload {
  return {
    metadata: { encoding: toBase64('json/plain'), ...(type && { type: toBase64(type) }) },
    data: toBase64(JSON.stringify(value)),
  };
}

export function decode<T>(payload: Payload | undefined): T | undefined {
  return payload?.data
    ? (JSON.parse(Buffer.from(payload.data, 'base64').toString()) as T)
    : undefined;
}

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

/** Resource exhausted, aborted and unavailable. */
const PASSING = [8, 10, 14];
const RETRIES = { retries: 6, minTimeout: 100, randomize: true };

type Service = Record<keyof Calls, (request: object) => Promise<{ toJSON(): object }>>;

export async function grpcTransport({
  connectionOptions,
  namespace,
}: ClientConnectConfig): Promise<Transport> {
  const [{ Connection }, { default: pRetry }] = await Promise.all([
    import('@temporalio/client'),
    import('p-retry'),
  ]);
  const connection = await Connection.connect({
    ...connectionOptions,
    connectTimeout: '5 seconds',
    // The SDK's own retry throws from a timer when the connection is closed meanwhile.
    interceptors: [],
  });
  const closed = new AbortController();
  const service = connection.workflowService as unknown as Service;
  return {
    async call(name, request, signal) {
      // Protobuf messages take bytes as base64, and give them so in `toJSON`, as the HTTP API does.
      const send = () => service[name]({ namespace, ...request });
      // A signal for each call, because the SDK never removes its listener.
      const stop = AbortSignal.any([closed.signal, ...(signal ? [signal] : [])]);
      const response = await pRetry(() => connection.withAbortSignal(stop, send), {
        ...RETRIES,
        signal: stop,
        shouldRetry: ({ error }) => PASSING.includes(Number(codeOf(error))),
      });
      return response.toJSON() as never;
    },
    close() {
      closed.abort();
      return connection.close();
    },
  };
}
