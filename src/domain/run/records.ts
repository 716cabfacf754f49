// What a run writes to its history for the client to read. Add a type or a field, but change none.
import type { Choice } from '../attempts/choice.js';
import type { Evidence } from '../attempts/evidence.js';
import type { Exploration, Implementation, Plan, Review } from '../handoffs/handoffs.js';
import type { Verdicts } from '../verdicts/judges.js';
import type { Project } from './checkout.js';
import type { RunEvent } from './status.js';

export interface RoundRecord extends Partial<Omit<Verdicts, 'review'>> {
  round: number;
  /** The files as the implementer left them. */
  tree?: string;
  implementation?: Implementation;
  /** The first release did not record its `tree`. */
  review?: Review & { tree?: string };
}

/** A round that began on other files than those which the round before it left. */
export interface RoundStart {
  round: number;
  tree: string;
  /** For a follow-up, the files of its branch without its own work. */
  branch?: string;
}

/** What one member of a team told another. */
export interface Message {
  from: string;
  to: string;
  text: string;
  at: string;
}

/** What the attempts were chosen by. */
export interface Comparison {
  evidence: Evidence;
  choice: Choice;
}

export type HistoryRecord =
  /** `round` is 0 before the first. `gate` is the one that a decision closed. */
  | { type: 'event'; event: RunEvent; round: number; gate?: string }
  | { type: 'project'; project: Project }
  | { type: 'exploration'; exploration: Exploration }
  | { type: 'plan'; revision: number; plan: Plan }
  /** Adds to what is known of that round. */
  | ({ type: 'round' } & RoundRecord)
  | { type: 'start'; start: RoundStart }
  | { type: 'comparison'; comparison: Comparison }
  | { type: 'commit'; commitMessage: string }
  | { type: 'message'; message: Message }
  | { type: 'report'; report: string };
