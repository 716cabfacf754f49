// What an eval knows. A trial is one arm's run on one task.
import type { GateKind } from '../gates/gate.js';
import type { Checkpoint } from '../run/spec.js';
import type { Usage } from '../run/turns/usage.js';
import type { EvalReport, EvalTask } from './schema.js';

export const EVAL_LIMITS = {
  tasks: 100,
  arms: 6,
  /** How far back it looks. */
  commits: 2000,
  /** How many commits may have their tests run, for each task that is wanted. */
  triesPerTask: 5,
  /** A larger change, or a merge of more commits, is no one task. */
  sourceFiles: 20,
  mergedCommits: 10,
  /** How many commits of the past a trial's repository has. */
  depth: 100,
} as const;

export interface EvalState extends Pick<EvalReport, 'stoppedByBudget' | 'unconfined'> {
  search: Omit<EvalReport['search'], 'wanted'> & {
    /** How many commits have had their tests run. */
    tries: number;
    ended: boolean;
  };
  tasks: EvalTask[];
  approved: boolean;
  /** How many trials were started. It numbers them, so that a resumed eval reuses no id. */
  trials: number;
  /** Of every trial, also one that does not count. */
  usage: Usage;
  /** The last trial, from its end until it has its score. */
  unscored?: { id: string; base: Checkpoint; ended: Ended };
}

/** How a trial's run ended. */
export interface Ended {
  state: string;
  error: string | null;
  usage: Usage;
  commit: string | null;
  needed?: Needed;
  grade: string | null;
  unconfined: string[];
  seconds: number;
}

export const newEvalState = (): EvalState => ({
  search: { commits: 0, passedOver: {}, tried: [], tries: 0, ended: false },
  tasks: [],
  approved: false,
  trials: 0,
  usage: { inputTokens: 0, outputTokens: 0, costUsd: null },
  stoppedByBudget: false,
  unconfined: [],
});

/** The gate that a trial would have opened. */
export interface Needed {
  kind: GateKind;
  text: string;
}

/** The eval and its trials, with their sub-runs, work in repositories that Quintet has made. */
export const isOfEval = (run: { eval?: unknown; trial?: unknown }) =>
  Boolean(run.eval ?? run.trial);
