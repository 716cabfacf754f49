import { sendAnswer } from '../client/control/answering.js';
import type { Decided, Quintet } from '../client/index.js';
import { QuintetError } from '../domain/errors.js';
import type { Action } from './protocol.js';

/** An answer names the gate that the person saw, so it never falls on a later one. */
async function answer(
  quintet: Quintet,
  id: string,
  { gate: gateId, ...given }: Extract<Action, { do: 'answer' }>,
): Promise<Decided> {
  const run = await quintet.status(id);
  const gate = run.gates.find((each) => each.id === gateId);
  if (!gate) throw new QuintetError(`The gate ${gateId} is no longer open.`);
  return sendAnswer(quintet, run, gate, given);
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
