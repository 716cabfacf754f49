// What a run knows of its attempts.
import type { Implementation } from '../handoffs/handoffs.js';
import type { Checkpoint, RoleConfig, RunSpec } from '../run/spec.js';
import { addUsage, NO_USAGE, type UsageByRole } from '../run/turns/usage.js';
import type { JudgedAttempt } from './evidence.js';
import type { AttemptPhase, AttemptsStatus, AttemptSummary, Winner } from './status.js';

/** All that the run needs in order to go on with an attempt. */
export interface AttemptWork {
  shown: AttemptSummary;
  implementation: Implementation;
  conversation: string | null;
  /** How many of the person's messages its implementer has had. */
  told: number;
  /** The ids of the stop conditions whose decisions it has had. */
  knew: string[];
  warnings: string[];
}

export type AttemptVerdicts = Pick<JudgedAttempt, 'verification' | 'proof'>;

export interface Attempt {
  number: number;
  id: string;
  implementer: RoleConfig;
  phase: AttemptPhase;
  error: string | null;
  usage: UsageByRole;
  /** How often it was started, and the last start's execution. */
  started?: { times: number; at: string; execution: string };
  /** Its implementer's reason, when the task was its own plan and that would not do. */
  needsPlan?: string;
  work?: AttemptWork;
  /** Only until the attempts have been compared, because they can be large. */
  verdicts?: AttemptVerdicts;
}

export interface AttemptsState {
  all: Attempt[];
  /** The files that they all started from. */
  start?: Checkpoint;
  /** In a follow-up, the commit that each attempt is a change of. */
  madeOn?: string;
  winner: Winner | null;
  /** The winner's files have yet to come into the work checkout. */
  taking?: boolean;
  /** The number of the attempt whose files came there last. */
  taken?: number;
  /** An earlier run on the branch made them, and paid for them. */
  inherited?: true;
}

const LEAST_WAIT_MS = 10 * 60_000;

export const attemptKey = (number: number) => `attempt-${number}`;

export const attemptId = (runId: string, number: number) => `${runId}.${attemptKey(number)}`;

export function newAttempts({ id, attempts }: RunSpec): AttemptsState | undefined {
  const all = attempts?.implementers.map((implementer, index): Attempt => {
    const own = { number: index + 1, id: attemptId(id, index + 1), implementer };
    return { ...own, phase: 'pending', error: null, usage: {} };
  });
  return all && { all, winner: null };
}

export const isAtWork = ({ phase }: { phase: AttemptPhase }) =>
  phase === 'running' || phase === 'waiting';

/** How long the others may go on once the first has finished, which took `firstMs`. */
export function stragglerWaitMs(configuredMs: number | null, firstMs: number): number {
  return configuredMs ?? Math.max(firstMs, LEAST_WAIT_MS);
}

/** Those to choose from. With --dirty, one that added nothing to the person's edits comes last. */
export function entrantsOf({ all, start }: AttemptsState): JudgedAttempt[] {
  const judged = all.flatMap(({ number, id, work, verdicts }) =>
    work && verdicts
      ? { attempt: number, runId: id, candidate: work.shown.checkpoint, ...verdicts }
      : [],
  );
  const changed = judged.filter(({ candidate }) => candidate.tree !== start?.tree);
  return changed.length > 0 ? changed : judged;
}

export function attemptsStatus({ all, winner }: AttemptsState): AttemptsStatus {
  return {
    all: all.map(({ number, id, implementer, phase, error, usage, work }) => ({
      number,
      id,
      agent: implementer.agent.name,
      model: implementer.model,
      state: phase,
      error,
      usage: Object.values(usage).reduce(addUsage, NO_USAGE),
      result: work?.shown ?? null,
    })),
    winner,
  };
}
