// Reads a run from its workflow history, which the server holds: no worker is involved.
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, NOT_FOUND } from '../domain/errors.js';
import type { Exploration, Implementation, Plan, Review } from '../domain/handoffs/handoffs.js';
import type { RunSpec } from '../domain/run/spec.js';
import { initialState, type Project, type Round, type RunInput } from '../domain/run/state.js';
import type { RunEvent, RunStatus } from '../domain/run/status.js';
import type { Verification } from '../domain/verdicts/verification.js';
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
  /** Revision `n` is at index `n - 1`, less the `expiredPlans`. */
  plans: Plan[];
  /** How many of the first revisions the server no longer keeps. */
  expiredPlans?: number;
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

const EXPIRED =
  'The server no longer keeps what happened before this run was resumed. Of that, only the latest plan and rounds are shown.';

/** What an execution's own argument tells of the run so far. */
function recordIn(input: RunInput): RunRecord {
  const { project, exploration, plan, round, current, previous, exchanges } = initialState(input);
  const recorded = (number: number, { implementation, review, verification }: Round) =>
    (implementation ?? review ?? verification)
      ? [{ round: number, implementation, review, verification }]
      : [];
  const judged = exchanges.findLast((each) => each.round < round)?.round ?? round - 1;
  return {
    spec: input.spec,
    project,
    exploration,
    plans: plan ? [plan] : [],
    rounds: [...recorded(judged, previous ?? {}), ...recorded(round, current)],
    events: [],
    report: null,
  };
}

async function recordBefore(temporal: Transport, id: string, input: RunInput): Promise<RunRecord> {
  const { spec, resumed } = input;
  if (!resumed) return recordIn(input);
  try {
    return await recordOf(temporal, id, resumed.execution);
  } catch (error) {
    if (codeOf(error) !== NOT_FOUND) throw error;
    return {
      ...recordIn(input),
      expiredPlans: Math.max(resumed.state.planRevision - 1, 0),
      events: [{ at: spec.startedAt, kind: 'warning', stage: 'prepare', text: EXPIRED, round: 0 }],
    };
  }
}

/** It is in the first event, so the rest of a long history is not read. */
export async function specOf(temporal: Transport, workflowId: string): Promise<RunSpec> {
  for await (const page of historyOf(temporal, { workflowId })) {
    for (const entry of page) if (entry.type === 'input') return entry.input.spec;
  }
  throw new Error(`The history of ${workflowId} has no start.`);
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
      if (entry.type === 'input') record = await recordBefore(temporal, workflowId, entry.input);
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
