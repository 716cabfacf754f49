// Reads a run from its workflow history, which the server holds: no worker is involved.
import type { Exploration, Implementation, Plan, Review } from '../domain/handoffs.js';
import type { RunSpec } from '../domain/spec.js';
import type { Project, RunInput } from '../domain/state.js';
import type { RunEvent, RunStatus } from '../domain/status.js';
import type { Verification } from '../domain/verification.js';
import type { Temporal } from './backend.js';

export type HistoryEntry = { position: number } & (
  | { type: 'input'; input: RunInput }
  | { type: 'status'; status: RunStatus }
  | { type: 'event'; event: RunEvent }
  | { type: 'result'; activity: string; result: unknown }
  | { type: 'other' }
);

type Page = Awaited<
  ReturnType<Temporal['connection']['workflowService']['getWorkflowExecutionHistory']>
>;
type HistoryEvent = NonNullable<NonNullable<Page['history']>['events']>[number];
type Payload = { data?: Uint8Array | null } | null | undefined;

/** The payloads of one execution, a page at a time. With `follow`, it waits for new ones until the end. */
export async function* historyOf(
  { client, connection, namespace }: Temporal,
  execution: { workflowId: string; runId?: string },
  follow?: AbortSignal,
): AsyncGenerator<HistoryEntry[]> {
  const { payloadConverter } = client.options.loadedDataConverter;
  const decode = <T>(payload: Payload) => payloadConverter.fromPayload<T>(payload ?? {});
  const scheduled = new Map<number, string>();

  function* entriesOf(event: HistoryEvent): Generator<HistoryEntry> {
    const position = Number(event.eventId);
    const started = event.workflowExecutionStartedEventAttributes;
    const activity = event.activityTaskScheduledEventAttributes?.activityType?.name;
    const completed = event.activityTaskCompletedEventAttributes;
    const memo = (started?.memo ?? event.workflowPropertiesModifiedEventAttributes?.upsertedMemo)
      ?.fields;

    if (activity) scheduled.set(position, activity);
    if (started) yield { position, type: 'input', input: decode(started.input?.payloads?.[0]) };
    if (memo?.status) yield { position, type: 'status', status: decode(memo.status) };
    if (memo?.event) yield { position, type: 'event', event: decode(memo.event) };
    if (completed?.result?.payloads?.[0]) {
      const name = scheduled.get(Number(completed.scheduledEventId)) ?? '';
      yield {
        position,
        type: 'result',
        activity: name,
        result: decode(completed.result.payloads[0]),
      };
    }
    yield { position, type: 'other' };
  }

  let nextPageToken: Uint8Array | undefined;
  do {
    const request = { namespace, execution, nextPageToken, waitNewEvent: follow !== undefined };
    const fetch = () => connection.workflowService.getWorkflowExecutionHistory(request);
    // A signal for each call, because the SDK never removes its listener.
    const page = await connection.withAbortSignal(AbortSignal.any(follow ? [follow] : []), fetch);
    yield (page.history?.events ?? []).flatMap((event) => [...entriesOf(event)]);
    nextPageToken = page.nextPageToken;
  } while (nextPageToken.length > 0);
}

export interface RoundRecord {
  round: number;
  implementation?: Implementation;
  review?: Review;
  verification?: Verification;
}

/** Everything that a run has produced and decided. */
export interface RunRecord {
  spec: RunSpec;
  project: Project | null;
  exploration: Exploration | null;
  /** Revision `n` is at index `n - 1`. */
  plans: Plan[];
  rounds: RoundRecord[];
  events: RunEvent[];
}

function fileResult(record: RunRecord, activity: string, result: unknown): void {
  const { handoff, round, project } = (result ?? {}) as {
    handoff?: unknown;
    round: number;
    project: Project;
  };
  const thisRound = () => {
    if (record.rounds.at(-1)?.round !== round) record.rounds.push({ round });
    return record.rounds.at(-1) ?? { round };
  };
  if (activity === 'prepare') record.project = project;
  if (activity === 'verify') thisRound().verification = result as Verification;
  if (!handoff) return;
  if (activity === 'explore') record.exploration = handoff as Exploration;
  if (activity === 'plan') record.plans.push(handoff as Plan);
  if (activity === 'implement') thisRound().implementation = handoff as Implementation;
  if (activity === 'review') thisRound().review = handoff as Review;
}

/** A resumed run is several executions, each of which names the one before. */
export async function recordOf(
  temporal: Temporal,
  workflowId: string,
  runId?: string,
): Promise<RunRecord> {
  let record: RunRecord | undefined;
  for await (const page of historyOf(temporal, { workflowId, runId })) {
    for (const entry of page) {
      if (entry.type === 'input') {
        const { spec, resumed } = entry.input;
        record = resumed
          ? await recordOf(temporal, workflowId, resumed.execution)
          : { spec, project: null, exploration: null, plans: [], rounds: [], events: [] };
      }
      if (record && entry.type === 'event') record.events.push(entry.event);
      if (record && entry.type === 'result') fileResult(record, entry.activity, entry.result);
    }
  }
  if (!record) throw new Error(`The history of ${workflowId} has no start.`);
  return record;
}
