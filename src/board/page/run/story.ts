// A run's events, arranged for its timeline.
import type { RunRecord } from '../../../client/index.js';

type RunEvent = RunRecord['events'][number];

export interface Moment extends RunEvent {
  /** The time since the event before, which is how long this one was in the making. */
  tookMs: number;
}

export interface Chapter {
  round: number;
  moments: Moment[];
}

/** A chapter for each stretch of planning (round 0), and one for each round. */
export function chaptersOf(events: RunEvent[], startedAt: string): Chapter[] {
  const chapters: Chapter[] = [];
  let before = Date.parse(startedAt);
  for (const event of events) {
    const round = event.stage === 'plan' ? 0 : event.round;
    const at = Math.max(before, Date.parse(event.at));
    if (chapters.at(-1)?.round !== round) chapters.push({ round, moments: [] });
    chapters.at(-1)?.moments.push({ ...event, tookMs: at - before });
    before = at;
  }
  return chapters;
}
