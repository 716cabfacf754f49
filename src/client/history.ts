// Reads a run from its workflow history, which the server holds: no worker is involved.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Exploration, Implementation, Plan, Review } from '../domain/handoffs.js';
import type { RunSpec } from '../domain/spec.js';
import type { Project, RunInput } from '../domain/state.js';
import type { RunEvent, RunStatus } from '../domain/status.js';
import type { Verification } from '../domain/verification.js';
import { decode, type HistoryEvent, type Transport } from './transport.js';

export type HistoryEntry = { position: number } & (
  | { type: 'input'; input: RunInput }
  | { type: 'status'; status: RunStatus }
  | { type: 'event'; event: RunEvent }
  | { type: 'result'; activity: string; result: unknown }
  | { type: 'other' }
);

const LONGEST_PAUSE_MS = 250;

/** What one execution has recorded, a page at a time. With `follow`, it waits for more until the end. */
export async function* historyOf(
  temporal: Transport,
  execution: { workflowId: string; runId?: string },
  follow?: AbortSignal,
): AsyncGenerator<HistoryEntry[]> {
  const scheduled = new Map<string, string>();

  function* entriesOf(recorded: HistoryEvent): Generator<HistoryEntry> {
    const position = Number(recorded.eventId);
    const started = recorded.workflowExecutionStartedEventAttributes;
    const activity = recorded.activityTaskScheduledEventAttributes?.activityType.name;
    const completed = recorded.activityTaskCompletedEventAttributes;
    const memo = started?.memo ?? recorded.workflowPropertiesModifiedEventAttributes?.upsertedMemo;
    const input = decode<RunInput>(started?.input?.payloads?.[0]);
    const status = decode<RunStatus>(memo?.fields?.status);
    const event = decode<RunEvent>(memo?.fields?.event);

    if (activity) scheduled.set(recorded.eventId, activity);
    if (input) yield { position, type: 'input', input };
    if (status) yield { position, type: 'status', status };
    if (event) yield { position, type: 'event', event };
    if (completed) {
      const name = scheduled.get(completed.scheduledEventId) ?? '';
      yield {
        position,
        type: 'result',
        activity: name,
        result: decode(completed.result?.payloads?.[0]),
      };
    }
    yield { position, type: 'other' };
  }

  let nextPageToken: string | undefined;
  do {
    const request = { execution, nextPageToken, waitNewEvent: follow !== undefined };
    const asked = performance.now();
    const page = await temporal.call('getWorkflowExecutionHistory', request, follow);
    const took = performance.now() - asked;
    const events = page.history?.events ?? [];
    yield events.flatMap((event) => [...entriesOf(event)]);
    ({ nextPageToken } = page);
    // The task's start would come as a page with no news. The slower the server, the longer it takes.
    if (follow && events.at(-1)?.workflowTaskScheduledEventAttributes) {
      await sleep(Math.min(took / 4, LONGEST_PAUSE_MS));
    }
  } while (nextPageToken);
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
  /** Each with its round, 0 being before the first, and a decision with the gate that it closed. */
  events: (RunEvent & { round: number; gate?: string })[];
  /** A panel's, in Markdown. */
  report: string | null;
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
  if (activity === 'report') record.report = result as string;
  if (!handoff) return;
  if (activity === 'explore') record.exploration = handoff as Exploration;
  if (activity === 'plan') record.plans.push(handoff as Plan);
  if (activity === 'implement') thisRound().implementation = handoff as Implementation;
  if (activity === 'review') thisRound().review = handoff as Review;
}

/** A resumed run is several executions, each of which names the one before. */
export async function recordOf(
  temporal: Transport,
  workflowId: string,
  runId?: string,
): Promise<RunRecord> {
  let record: RunRecord | undefined;
  let status: RunStatus | undefined;
  let decidedAt: number | undefined;
  for await (const page of historyOf(temporal, { workflowId, runId })) {
    for (const entry of page) {
      if (entry.type === 'input') {
        const { spec, plan, resumed } = entry.input;
        record = resumed
          ? await recordOf(temporal, workflowId, resumed.execution)
          : {
              spec,
              project: null,
              exploration: null,
              plans: plan ? [plan] : [],
              rounds: [],
              events: [],
              report: null,
            };
      }
      if (entry.type === 'status') {
        // A run publishes its status right after each decision that changes it.
        const decision = decidedAt === entry.position - 1 && record?.events.at(-1);
        const closed = status?.gates.find(
          ({ id }) => !entry.status.gates.some((gate) => gate.id === id),
        );
        if (decision && closed) decision.gate = closed.id;
        ({ status } = entry);
      }
      if (record && entry.type === 'event') {
        record.events.push({ ...entry.event, round: status?.round ?? 0 });
        if (entry.event.kind === 'decision') decidedAt = entry.position;
      }
      if (record && entry.type === 'result') fileResult(record, entry.activity, entry.result);
    }
  }
  if (!record) throw new Error(`The history of ${workflowId} has no start.`);
  return record;
}
