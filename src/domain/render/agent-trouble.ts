// What a person is told of an agent's turn that failed.
import { canMove } from '../run/fleet.js';
import type { Role } from '../run/turns/role.js';
import type { RunSpec } from '../run/spec.js';
import type { AuthCause, TurnFailure } from '../run/turns/turn.js';

export const TROUBLE: Record<TurnFailure['kind'], string> = {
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

export function troubleOf(spec: RunSpec, role: Role, failure: TurnFailure): string {
  const trouble = failure.cause ? CAUSES[failure.cause] : TROUBLE[failure.kind];
  return `The ${role}'s agent (${spec.roles[role].agent.name}) ${trouble}: ${failure.message}`;
}

const OUTAGES = [TROUBLE.overloaded, TROUBLE.auth, ...Object.values(CAUSES)];

/** Whether a text quotes a `troubleOf` in which the agent could not reach its model. */
export const tellsOfOutage = (text: string) => OUTAGES.some((each) => text.includes(`) ${each}: `));

export function howToRetry(
  spec: RunSpec,
  host: string | undefined,
  { cause }: TurnFailure,
): string {
  if (cause) {
    return canMove(spec)
      ? `Then answer retry. To change a variable, first restart the worker of ${host} with it.`
      : 'Then answer retry. The agent gets the variables of the shell that you answer from.';
  }
  return canMove(spec)
    ? `Restart the worker of ${host} with a valid key, and answer retry.`
    : 'Set a valid key in your shell, and answer retry from it.';
}
