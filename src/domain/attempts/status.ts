// What a run with --attempts shows of them.
import type { DiffStat } from '../run/checkout.js';
import type { Checkpoint } from '../run/spec.js';
import type { Usage } from '../run/turns/usage.js';
import type { Grade } from '../verdicts/proof.js';
import type { CheckVerdict } from '../verdicts/verification.js';

export type AttemptPhase =
  | 'pending'
  | 'running'
  /** Paused, or at a stop condition that its run is asking about. */
  | 'waiting'
  /** It has a change, with the checks' results and the proof. They may be red. */
  | 'finished'
  /** It crashed, got stuck or was too slow. */
  | 'failed';

/** What a finished attempt made, in brief. Its own run has the verdicts in full. */
export interface AttemptSummary {
  checkpoint: Checkpoint;
  stat: DiffStat;
  /** The implementer's own words. */
  summary: string;
  checks: Pick<CheckVerdict, 'name' | 'outcome' | 'detail'>[];
  /** The numbers are counts. */
  proof: {
    grade: Grade;
    reproduced: number;
    doubts: number;
    mutants: { tried: number; survived: number };
  };
}

export interface AttemptStatus {
  /** From 1. */
  number: number;
  /** Of its own run, which `show`, `diff` and `logs` take. */
  id: string;
  agent: string;
  model: string | null;
  state: AttemptPhase;
  /** Why it failed. */
  error: string | null;
  usage: Usage;
  /** Null until it has finished. */
  result: AttemptSummary | null;
}

export interface Winner {
  number: number;
  /** `reviewer`: the evidence left a tie. `person`: it was taken with `quintet take`. */
  by: 'evidence' | 'reviewer' | 'person';
  why: string;
}

export interface AttemptsStatus {
  all: AttemptStatus[];
  /** The attempt that the run goes on with. Null until one is chosen. */
  winner: Winner | null;
}
