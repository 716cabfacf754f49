// A panel: agents that work on one question at once, and end in a report.
import type { Assignment, Conclusion, Contribution } from '../handoffs/panel-handoffs.js';

export const TEMPLATES = ['research', 'review', 'debug'] as const;
export type Template = (typeof TEMPLATES)[number];

export const MOST_SEATS = 8;

export interface PanelSpec {
  template: Template;
  size: number;
  /** For a review, the commit that the run's base is compared with. */
  from: string | null;
  /** Whether a person approves the assignments first. */
  gated: boolean;
}

/** Whoever takes turns in a panel, its lead included. */
export interface Participant {
  conversation: string | null;
  /** The number of the turn under way. It outlives a cancellation, and so does its receipt. */
  turn: number | null;
  interrupted: boolean;
}

/** `challenge`: answer the others' evidence. `mail`: answer messages that came after the last turn. */
export type PanelTask = 'work' | 'challenge' | 'mail';

export interface Seat extends Assignment, Participant {
  key: string;
  contribution: Contribution | null;
  done: PanelTask[];
  /** Why its last turn failed. */
  failure: string | null;
}

export interface Panel {
  lead: Participant;
  seats: Seat[];
  conclusion: Conclusion | null;
}

export const BEFORE_FIRST_TURN: Participant = {
  conversation: null,
  turn: null,
  interrupted: false,
};

const SEAT_NAMES: Record<Template, string> = {
  research: 'researcher',
  review: 'reviewer',
  debug: 'debugger',
};

export function seatsFor(template: Template, assignments: Assignment[]): Seat[] {
  return assignments.map((assignment, index) => ({
    ...assignment,
    ...BEFORE_FIRST_TURN,
    key: `${SEAT_NAMES[template]}-${index + 1}`,
    contribution: null,
    done: [],
    failure: null,
  }));
}

const FOCUSES: Assignment[] = [
  {
    title: 'correctness',
    brief: 'Logic, edge cases and error paths: inputs for which the result is wrong.',
  },
  { title: 'security', brief: 'Untrusted input, authority, secrets and unsafe defaults.' },
  { title: 'tests', brief: 'Changed behaviour that no test reaches, and tests that cannot fail.' },
  { title: 'design', brief: 'Fit with the code around it, duplication, and needless complexity.' },
  { title: 'compatibility', brief: 'Callers, public interfaces, stored data and migrations.' },
  { title: 'concurrency', brief: 'Races, retries, partial failure and leaked resources.' },
  { title: 'performance', brief: 'Work and memory that grow with the input, and hot paths.' },
  { title: 'documentation', brief: 'Docs, comments and messages that are now wrong or missing.' },
];

/** Deals every focus out, so that a small panel misses none. */
export function reviewAssignments(size: number): Assignment[] {
  return Array.from({ length: size }, (_, seat) => {
    const own = FOCUSES.filter((_focus, index) => index % size === seat);
    return {
      title: `Review for ${own.map(({ title }) => title).join(', ')}`,
      brief: own.map(({ brief }) => brief).join('\n'),
    };
  });
}

/** What a lead's conclusion can refer to: a debugger by its seat, and a finding as `seat/number`. */
export function claimIds(seats: Seat[]): string[] {
  return seats.flatMap(({ key, contribution }) => {
    if (!contribution) return [];
    return 'findings' in contribution
      ? contribution.findings.map((_, index) => `${key}/${index + 1}`)
      : key;
  });
}
