// Gets a hand-off from a role, through outages, usage limits and budgets. No stage is ever skipped.
import type { TurnInput } from '../activities/turn.js';
import type { Role } from '../domain/role.js';
import { remedyFor, type TurnFailure, type TurnOutcome } from '../domain/turn.js';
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

export function troubleOf({ spec }: LiveRun, role: Role, { kind, message }: TurnFailure): string {
  return `The ${role}'s agent (${spec.roles[role].agent.name}) ${TROUBLE[kind]}: ${message}`;
}

/** Waits out a failure, or asks a person about it. Returns how many retries have now been used. */
export async function weather(
  run: LiveRun,
  role: Role,
  failure: TurnFailure,
  retries: number,
): Promise<number> {
  const trouble = troubleOf(run, role, failure);
  const remedy = remedyFor(failure, {
    retries,
    waits: run.waits,
    ...run.spec.limits,
    now: Date.now(),
  });
  if (remedy.action === 'ask') {
    const mend =
      failure.kind === 'auth' ? '\nSet a valid key in your shell, and answer retry from it.' : '';
    // The conversation itself may be what is broken, so the next try starts a new one.
    if (failure.kind === 'other') run.state.conversations[role] = undefined;
    await run.ask('agent_unavailable', trouble + mend);
    return 0;
  }
  if (remedy.action === 'wait') run.waits += 1;
  run.note('info', trouble);
  await run.wait(remedy.delayMs, `The ${role} ${TROUBLE[failure.kind]}`);
  return remedy.action === 'retry' ? retries + 1 : retries;
}

export async function turn<Outcome extends TurnOutcome<unknown>>(
  run: LiveRun,
  role: Role,
  activity: (input: TurnInput) => Promise<Outcome>,
): Promise<Extract<Outcome, { handoff: unknown }>> {
  for (let retries = 0; ;) {
    // First, because a paused child gives up its place, and must ask for it again.
    await run.unpaused();
    await permitTurn(run);
    const outcome: TurnOutcome<unknown> = await run.perform(() =>
      activity({ spec: run.spec, state: run.state }),
    );
    run.account(outcome, 'failure' in outcome);
    if ('handoff' in outcome) {
      run.waits = 0;
      return outcome as Extract<Outcome, { handoff: unknown }>;
    }
    retries = await weather(run, role, outcome.failure, retries);
  }
}
