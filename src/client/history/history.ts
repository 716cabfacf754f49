// Reads a run's workflow history, which the server holds: no worker is involved.
import { setTimeout as sleep } from 'node:timers/promises';
import type { HistoryRecord } from '../../domain/run/records.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunInput } from '../../domain/run/state.js';
import type { RunStatus } from '../../domain/run/status.js';
import { format1Reader } from './format-1.js';
import { decode, type HistoryEvent, type Transport } from '../transport/transport.js';

/** What one event of the history says. */
export interface HistoryEntry {
  position: number;
  input?: RunInput;
  records: HistoryRecord[];
  status?: RunStatus;
  /** The execution in which the run continues. */
  next?: string;
}

const LONGEST_PAUSE_MS = 250;

/** What one execution has recorded, a page at a time. With `follow`, it waits for more until the end. */
export async function* historyOf(
  temporal: Transport,
  execution: { workflowId: string; runId?: string },
  follow?: AbortSignal,
): AsyncGenerator<HistoryEntry[]> {
  let format1: ReturnType<typeof format1Reader> | undefined = format1Reader();

  function entryOf(recorded: HistoryEvent): HistoryEntry {
    const started = recorded.workflowExecutionStartedEventAttributes;
    const memo = started?.memo ?? recorded.workflowPropertiesModifiedEventAttributes?.upsertedMemo;
    const status = decode<RunStatus>(memo?.fields?.status);
    const records = decode<HistoryRecord[]>(memo?.fields?.records);
    // A run that the first release began writes records from its first task on a later one.
    if (records) format1 = undefined;
    return {
      position: Number(recorded.eventId),
      input: decode<RunInput>(started?.input?.payloads?.[0]),
      records: records ?? [...(format1?.(recorded, decode(memo?.fields?.event), status) ?? [])],
      status,
      next: recorded.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId,
    };
  }

  let nextPageToken: string | undefined;
  do {
    const request = { execution, nextPageToken, waitNewEvent: follow !== undefined };
    const asked = performance.now();
    const page = await temporal.call('getWorkflowExecutionHistory', request, follow);
    const took = performance.now() - asked;
    const events = page.history?.events ?? [];
    yield events.map(entryOf);
    ({ nextPageToken } = page);
    // The task's start would come as a page with no news. The slower the server, the longer it takes.
    if (follow && events.at(-1)?.workflowTaskScheduledEventAttributes) {
      await sleep(Math.min(took / 4, LONGEST_PAUSE_MS));
    }
  } while (nextPageToken);
}

/** It is in the first event, so the rest of a long history is not read. */
export async function specOf(temporal: Transport, workflowId: string): Promise<RunSpec> {
  for await (const page of historyOf(temporal, { workflowId })) {
    if (page[0]?.input) return page[0].input.spec;
  }
  throw new Error(`The history of ${workflowId} has no start.`);
}
