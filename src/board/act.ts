import type { Decided, Quintet } from '../client/index.js';
import { QuintetError } from '../domain/errors.js';
import type { Action } from './protocol.js';

/** An answer names the gate that the person saw, so it never falls on a later one. */
async function answer(
  quintet: Quintet,
  id: string,
  { gate: gateId, choice, note, answers }: Extract<Action, { do: 'answer' }>,
): Promise<Decided> {
  const { gates, planRevision } = await quintet.status(id);
  const gate = gates.find((each) => each.id === gateId);
  if (!gate) throw new QuintetError(`The gate ${gateId} is no longer open.`);
  if (gate.kind === 'plan' && choice === 'approve') {
    return quintet.approve(id, { revision: planRevision, answers });
  }
  return gate.kind === 'stop_condition' && choice === 'clear'
    ? quintet.clear(id, gateId, note ?? '')
    : quintet.answer(id, gateId, choice, note);
}

export function act(quintet: Quintet, id: string, action: Action): Promise<Decided> {
  switch (action.do) {
    case 'answer':
      return answer(quintet, id, action);
    case 'clear':
      return quintet.clear(id, action.condition, action.decision);
    case 'tell':
      return quintet.tell(id, action.text);
    default:
      return quintet[action.do](id);
  }
}
