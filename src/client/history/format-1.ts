// The first release wrote no records. This makes them from its activities' results and its events.
import type { Committed, Project } from '../../domain/run/checkout.js';
import type { HistoryRecord } from '../../domain/run/records.js';
import type { RunEvent, RunStatus } from '../../domain/run/status.js';
import { decode, type HistoryEvent } from '../transport/transport.js';

function recordOfResult(
  activity: string | undefined,
  result: never,
  status?: RunStatus,
): HistoryRecord | undefined {
  const { handoff, round, project, committed } = (result ?? {}) as {
    committed?: Committed;
    handoff?: never;
    round: number;
    project: Project;
  };
  if (activity === 'prepare') return { type: 'project', project };
  if (activity === 'verify') return { type: 'round', round, verification: result };
  if (activity === 'report') return { type: 'report', report: result };
  if (activity === 'commit' && committed) {
    return { type: 'commit', commitMessage: committed.message };
  }
  if (!handoff) return undefined;
  if (activity === 'explore') return { type: 'exploration', exploration: handoff };
  if (activity === 'plan') {
    return { type: 'plan', revision: (status?.planRevision ?? 0) + 1, plan: handoff };
  }
  if (activity === 'implement') return { type: 'round', round, implementation: handoff };
  return activity === 'review' ? { type: 'round', round, review: handoff } : undefined;
}

/** Takes one execution's events in order. */
export function format1Reader() {
  const scheduled = new Map<string, string>();
  let status: RunStatus | undefined;
  let latest: (HistoryRecord & { type: 'event' }) | undefined;

  return function* (
    recorded: HistoryEvent,
    event?: RunEvent,
    next?: RunStatus,
  ): Generator<HistoryRecord> {
    // It wrote its status right after each decision that changed it.
    if (next && latest?.event.kind === 'decision') {
      latest.gate = status?.gates.find(({ id }) => !next.gates.some((gate) => gate.id === id))?.id;
    }
    status = next ?? status;
    // It filed the checks under the review, if they finished first.
    if (event?.text.startsWith('Checks: ')) event.stage = 'verify';
    latest = event && { type: 'event', event, round: status?.round ?? 0 };
    if (latest) yield latest;
    if (event?.kind === 'info') {
      const [, from, to, text = ''] = /^(\S+) to (\S+): (.*)/.exec(event.text) ?? [];
      if (from && to) yield { type: 'message', message: { from, to, text, at: event.at } };
    }

    const activity = recorded.activityTaskScheduledEventAttributes?.activityType.name;
    if (activity) scheduled.set(recorded.eventId, activity);
    const completed = recorded.activityTaskCompletedEventAttributes;
    const result = decode(completed?.result?.payloads?.[0]) as never;
    const record =
      completed && recordOfResult(scheduled.get(completed.scheduledEventId), result, status);
    if (record) yield record;
  };
}
