// The few calls that the client makes of Temporal's WorkflowService, in their JSON form.
import type { Payload } from '../../store/payloads/keys.js';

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

/** Text over HTTP, and seconds over gRPC. */
type Time = string | { seconds?: string; nanos?: number };

export function timeOf(time: Time): string {
  const ms =
    typeof time === 'string'
      ? Date.parse(time)
      : Number(time.seconds) * 1000 + (time.nanos ?? 0) / 1e6;
  return new Date(ms).toISOString();
}

export interface ExecutionInfo {
  execution: Required<Execution>;
  status: string;
  historyLength?: string;
  closeTime?: Time;
  memo?: Memo;
}

export interface HistoryEvent {
  eventId: string;
  eventTime: Time;
  workflowExecutionStartedEventAttributes?: { input?: Payloads; memo?: Memo };
  workflowExecutionContinuedAsNewEventAttributes?: { newExecutionRunId: string };
  workflowTaskScheduledEventAttributes?: object;
  workflowPropertiesModifiedEventAttributes?: { upsertedMemo?: Memo };
  activityTaskScheduledEventAttributes?: { activityType: { name: string }; input?: Payloads };
  activityTaskCompletedEventAttributes?: { scheduledEventId: string; result?: Payloads };
}

/** Each call's request and response. */
export interface Calls {
  describeWorkflowExecution: [
    { execution: Execution },
    {
      workflowExecutionInfo: ExecutionInfo;
      pendingActivities?: { activityType: { name: string }; heartbeatDetails?: Payloads }[];
    },
  ];
  listWorkflowExecutions: [
    { query: string; nextPageToken?: string; pageSize?: number },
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
  signalWithStartWorkflowExecution: [
    Omit<Calls['startWorkflowExecution'][0], 'memo' | 'workflowIdReusePolicy'> & {
      signalName: string;
      signalInput: Payloads;
    },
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
