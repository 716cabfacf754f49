import type { MergeMethod } from './facts.js';

/** The settings of a pull request's watcher. They are fixed when the run starts. */
export interface WatchTerms {
  pollMs: number;
  /** The bots whose reviews give work. */
  bots: string[];
  /** The jobs that must have reported before CI is green. Absent: any one. */
  jobs?: string[];
  /** What the follow-ups may use together, before a person is asked. */
  followUps: number;
  budgetUsd: number;
  budgetTokens: number | null;
  mergeMethod?: MergeMethod;
}
