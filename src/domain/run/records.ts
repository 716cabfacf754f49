// What a run writes to its history for the client to read. Add a type or a field, but change none.
import type { Exploration, Implementation, Plan, Review } from '../handoffs/handoffs.js';
import type { Verdicts } from '../verdicts/judges.js';
import type { Project } from './checkout.js';
import type { RunEvent } from './status.js';

export interface RoundRecord extends Partial<Omit<Verdicts, 'review'>> {
  round: number;
  implementation?: Implementation;
  review?: Review;
}

/** What one member of a team told another. */
export interface Message {
  from: string;
  to: string;
  text: string;
  at: string;
}

export type HistoryRecord =
  /** `round` is 0 before the first. `gate` is the one that a decision closed. */
  | { type: 'event'; event: RunEvent; round: number; gate?: string }
  | { type: 'project'; project: Project }
  | { type: 'exploration'; exploration: Exploration }
  | { type: 'plan'; revision: number; plan: Plan }
  /** Adds to what is known of that round. */
  | ({ type: 'round' } & RoundRecord)
  | { type: 'message'; message: Message }
  | { type: 'report'; report: string };
