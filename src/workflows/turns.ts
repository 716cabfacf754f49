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

export async function turn<Outcome extends TurnOutcome<unknown>>(
  run: LiveRun,
  role: Role,
  activity: (input: TurnInput) => Promise<Outcome>,
): Promise<Extract<Outcome, { handoff: unknown }> & { messagesGiven: number }> {
  const { spec, state } = run;
  for (let retries = 0; ;) {
    await permitTurn(run);
    let messagesGiven = 0;
    const outcome: TurnOutcome<unknown> = await run.perform(() => {
      messagesGiven = state.messages.length;
      return activity({ spec, state });
    });
    run.account(outcome, 'failure' in outcome);
    if ('handoff' in outcome)
      return { ...(outcome as Extract<Outcome, { handoff: unknown }>), messagesGiven };

    const { kind, message } = outcome.failure;
    const trouble = `The ${role}'s agent (${spec.roles[role].agent.name}) ${TROUBLE[kind]}: ${message}`;
    const remedy = remedyFor(outcome.failure, { retries, ...spec.limits, now: Date.now() });
    if (remedy.action === 'ask') {
      const mend =
        kind === 'auth' ? '\nSet a valid key in your shell, and answer retry from it.' : '';
      await run.ask('agent_unavailable', trouble + mend);
      retries = 0;
    } else {
      if (remedy.action === 'retry') retries += 1;
      run.note('info', trouble);
      await run.wait(remedy.delayMs, `The ${role} ${TROUBLE[kind]}`);
    }
  }
}
