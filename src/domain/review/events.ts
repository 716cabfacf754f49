// Looks things up in a run's events: who decided at a gate, why a plan was revised, which round was
// under way.
import type { RunEvent } from '../run/status.js';

type Told = RunEvent & { round: number; gate?: string };

/** Who decided what at a gate, the last time that it was open. */
export const decisionAt = (events: Told[], gateId: string) =>
  events.findLast(({ gate }) => gate === gateId);

const SENDS_BACK = /^The lead refused the plan: /;
const CHOOSES_ANOTHER = / chose (?:revise|replan) at /;

/** The decision that led to a revision of the plan. `back` is 0 for the latest revision. */
export function causeOfPlan(events: Told[], back: number): Told | undefined {
  const planned = events.flatMap(({ kind, text }, index) =>
    kind === 'handoff' && text.startsWith('Planned: ') ? index : [],
  );
  return events
    .slice(planned.at(-2 - back) ?? 0, planned.at(-1 - back) ?? 0)
    .findLast(({ text, gate }) => (gate ? CHOOSES_ANOTHER : SENDS_BACK).test(text));
}

/**
 * The round that was under way at a moment, or undefined after the last event. Each piece of work
 * ends in an event, so that is the round of the next one.
 */
export const roundAt = (events: Told[], at: string) =>
  events.find((event) => event.at >= at)?.round;
