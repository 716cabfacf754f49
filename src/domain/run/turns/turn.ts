import type { AgentErrorKind, Role } from './role.js';
import type { Checkpoint } from '../spec.js';
import type { Usage, UsageByRole } from './usage.js';

/** Why an `auth` failure needs a person, when it is not the key. Its message says the mend. */
export type AuthCause = 'billing' | 'certificate';

export interface TurnFailure {
  /** `invalid`: it kept handing off something unusable. */
  kind: AgentErrorKind | 'invalid';
  message: string;
  retryAt?: string;
  cause?: AuthCause;
}

/** What a turn leaves behind, however it ended. */
export interface TurnTraces {
  role: Role;
  conversation: string | null;
  usage: Usage;
  warnings: string[];
}

export type TurnResult<Handoff> = TurnTraces & {
  round: number;
  /** How many of the person's messages the agent was given. */
  told: number;
  /** Every message that this seat has sent to a teammate. */
  sent: { id: string; from: string; to: string; text: string }[];
} & ({ handoff: Handoff } | { failure: TurnFailure });

/** With the work checkout as it is after the turn. */
export type TurnOutcome<Handoff> = TurnResult<Handoff> & { checkpoint: Checkpoint };

export interface TurnsState {
  /** The number of the next turn. */
  turn: number;
  /** Whether the last turn ended without a hand-off. */
  interrupted: boolean;
  conversations: Partial<Record<Role, string>>;
  usage: UsageByRole;
  /** The ids of the teammates' messages that are in the run's story. */
  lettersNoted: string[];
}

const RETRIES: Partial<Record<TurnFailure['kind'], number>> = { overloaded: 3, other: 2 };
const BACKOFF_FACTOR = 3;
const UNKNOWN_RESET_MS = 15 * 60_000;

export type Remedy = { action: 'retry' | 'wait'; delayMs: number } | { action: 'ask' };

/** What to do about a failed turn. Waiting for a usage limit to reset uses no retries. */
export function remedyFor(
  failure: TurnFailure,
  {
    retries,
    waits = 0,
    backoffMs,
    now,
  }: { retries: number; waits?: number; backoffMs: number; now: number },
): Remedy {
  if (failure.kind === 'usage_limit') {
    // An agent that keeps naming a time in the past must not be called in a tight loop.
    const least = Math.min(backoffMs * 2 ** waits, UNKNOWN_RESET_MS);
    const untilReset = Date.parse(failure.retryAt ?? '') - now;
    const delayMs = Number.isNaN(untilReset) ? UNKNOWN_RESET_MS : Math.max(untilReset, least);
    return { action: 'wait', delayMs };
  }
  return retries < (RETRIES[failure.kind] ?? 0)
    ? { action: 'retry', delayMs: backoffMs * BACKOFF_FACTOR ** retries }
    : { action: 'ask' };
}
