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
  /** For a review, what the person asked it to look for. */
  specialties?: string[];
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

/** What a lead's conclusion can refer to: a debugger by its seat, and a finding as `seat/number`. */
export function claimIds(seats: Seat[]): string[] {
  return seats.flatMap(({ key, contribution }) => {
    if (!contribution) return [];
    return 'findings' in contribution
      ? contribution.findings.map((_, index) => `${key}/${index + 1}`)
      : key;
  });
}
