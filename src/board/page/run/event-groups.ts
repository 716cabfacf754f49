// A run's events, arranged for its timeline.
import type { RunRecord } from '../../../client/index.js';

type RunEvent = RunRecord['events'][number];

export interface TimedEvent extends RunEvent {
  /** The time since the event before, which is how long the work that led to this one took. */
  tookMs: number;
}

export interface EventGroup {
  round: number;
  entries: TimedEvent[];
}

/** A group for each stretch of planning (round 0), and one for each round. */
export function groupByRound(events: RunEvent[], startedAt: string): EventGroup[] {
  const groups: EventGroup[] = [];
  let before = Date.parse(startedAt);
  for (const event of events) {
    const round = event.stage === 'plan' ? 0 : event.round;
    const at = Math.max(before, Date.parse(event.at));
    if (groups.at(-1)?.round !== round) groups.push({ round, entries: [] });
    groups.at(-1)?.entries.push({ ...event, tookMs: at - before });
    before = at;
  }
  return groups;
}
