// Gets a hand-off from a role, through outages, usage limits and budgets. No stage is ever skipped.
import type { TurnInput } from '../../activities/turns/turn.js';
import { canMove } from '../../domain/run/fleet.js';
import { accessOf, type Role } from '../../domain/run/role.js';
import {
  type AuthCause,
  remedyFor,
  type TurnFailure,
  type TurnOutcome,
  type TurnResult,
} from '../../domain/run/turn.js';
import { permitTurn } from './budget.js';
import type { LiveRun } from './live-run.js';

const TROUBLE: Record<TurnFailure['kind'], string> = {
  overloaded: 'is overloaded',
  usage_limit: 'has reached its usage limit',
  auth: 'could not sign in',
  conversation_lost: 'could not start a conversation',
  invalid: 'kept giving an invalid hand-off',
  other: 'failed',
};

const CAUSES: Record<AuthCause, string> = {
  billing: 'may spend no more',
  certificate: "does not trust its model server's certificate",
};

export function troubleOf({ spec }: LiveRun, role: Role, failure: TurnFailure): string {
  const trouble = failure.cause ? CAUSES[failure.cause] : TROUBLE[failure.kind];
  return `The ${role}'s agent (${spec.roles[role].agent.name}) ${trouble}: ${failure.message}`;
}

function howToRetry({ spec, state }: LiveRun, { cause }: TurnFailure): string {
  if (cause) {
    return canMove(spec)
      ? `Then answer retry. To change a variable, first restart the worker of ${state.lease?.host} with it.`
      : 'Then answer retry. The agent gets the variables of the shell that you answer from.';
  }
  return canMove(spec)
    ? `Restart the worker of ${state.lease?.host} with a valid key, and answer retry.`
    : 'Set a valid key in your shell, and answer retry from it.';
}

/**
 * Waits out a failure, or asks a person about it. Returns how many retries have now been used.
 * `forget` drops the conversation, which may itself be what is broken.
 */
export async function handleAgentFailure(
  run: LiveRun,
  role: Role,
  failure: TurnFailure,
  { retries, forget }: { retries: number; forget: () => void },
): Promise<number> {
  const trouble = troubleOf(run, role, failure);
  const remedy = remedyFor(failure, {
    retries,
    waits: run.waits,
    ...run.spec.limits,
    now: Date.now(),
  });
  if (remedy.action === 'ask') {
    const mend = failure.kind === 'auth' ? `\n${howToRetry(run, failure)}` : '';
    if (failure.kind === 'other') forget();
    await run.gates.ask('agent_unavailable', trouble + mend);
    return 0;
  }
  if (remedy.action === 'wait') run.waits += 1;
  run.note('info', trouble);
  await run.wait(remedy.delayMs, `The ${role} ${TROUBLE[failure.kind]}`);
  return remedy.action === 'retry' ? retries + 1 : retries;
}

/** One attempt, once the run may spend. */
export async function attempt<Outcome extends TurnResult<unknown>>(
  run: LiveRun,
  activity: () => Promise<Outcome>,
): Promise<Outcome> {
  // First, because a paused child gives up its place, and must ask for it again.
  await run.unpaused();
  await permitTurn(run);
  const outcome = await run.perform(activity);
  if ('handoff' in outcome) run.waits = 0;
  return outcome;
}

/** Repeats `speak` until there is a hand-off. */
export async function untilHandoff<Outcome extends TurnResult<unknown>>(
  run: LiveRun,
  role: Role,
  speak: () => Promise<Outcome>,
  forget: () => void,
): Promise<Extract<Outcome, { handoff: unknown }>> {
  for (let retries = 0; ;) {
    const outcome: TurnResult<unknown> = await speak();
    if ('handoff' in outcome) return outcome as Extract<Outcome, { handoff: unknown }>;
    retries = await handleAgentFailure(run, role, outcome.failure, { retries, forget });
  }
}

export function turn<Outcome extends TurnOutcome<unknown>>(
  run: LiveRun,
  role: Role,
  activity: (input: TurnInput) => Promise<Outcome>,
) {
  async function speak(): Promise<Outcome> {
    const call = () => activity({ spec: run.spec, state: run.state });
    const reads = accessOf(role) === 'read';
    const outcome = await attempt(run, reads ? () => run.edits.whileReading(call) : call);
    run.account(outcome, 'failure' in outcome);
    return outcome;
  }
  return untilHandoff(run, role, speak, () => (run.state.conversations[role] = undefined));
}
