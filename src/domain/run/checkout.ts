// What a run knows of its repository: the project at the base commit, and the branch that it makes.
import type { CommitStyle } from '../handoffs/commit-style.js';
import type { Check, Command } from '../verdicts/check.js';
import type { CheckVerdict } from '../verdicts/verification.js';
import type { Checkpoint } from './spec.js';
import type { OnBranch } from '../follow-up/follows.js';

/** What was found in the repository at the base commit, before any agent ran. */
export interface Project {
  worktree: string;
  setup: Command[];
  checks: Check[];
  commitStyle: CommitStyle;
}

export interface DiffStat {
  files: number;
  insertions: number;
  deletions: number;
}

export interface Committed {
  commit: string;
  subject: string;
  message: string;
  stat: DiffStat;
}

export type ChangeSummary = Pick<Committed, 'subject' | 'stat'>;

/**
 * When the set-up runs, if the explorer and the planner do not wait for it. `beside`: during their
 * turns. `after`: after them, because they can write in the checkout, and their files would be
 * mistaken for the set-up's.
 */
export type Deferral = 'beside' | 'after';

export const isDeferred = (setup: CheckoutState['setup']) =>
  setup === 'beside' || setup === 'after';

export interface CheckoutState {
  /** A sub-issue's base moves when its lead sends it back. */
  base: Checkpoint;
  project: Project | null;
  /** `waived`: it failed at the base, and a person chose to go on unverified. */
  setup: 'pending' | Deferral | 'done' | 'waived';
  /** The name that a person gave the branch, when a hook refused the spec's. */
  branch?: string;
  /** The commit that this run last put on its branch. */
  branchAt: string | null;
  /** That commit, once nothing can send it back. */
  result: Committed | null;
  /** The change that the run was given to judge. */
  change?: ChangeSummary;
  onBranch?: OnBranch;
}

export interface BaselineSummary {
  /** Checks that are red at the base, with the first of their red tests. */
  red: { name: string; tests: string[] }[];
  /** Those that cannot run at all. */
  unable?: CheckVerdict[];
  setupFails?: true;
  /** Nothing was measured, because the set-up failed and the run has yet to ask about that. */
  postponed?: true;
}

export interface BaselineState {
  baseline: BaselineSummary | null;
  /** How often a person had the checks tried again; each try takes a new baseline. */
  checkRetries: number;
  /** Checks that cannot run at the base, and that a person chose to go on without. */
  waivedChecks?: string[];
}
