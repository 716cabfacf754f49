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
  if (!gate) {
    throw new QuintetError(`The gate ${gateId} is no longer open.`, 'Look at the run again.');
  }
  return sendAnswer(quintet, run, gate, given);
}

/** An acceptance is of the doubts that the page showed, so never of a later follow-up's. */
async function deliver(
  quintet: Quintet,
  id: string,
  { do: goal, acceptDoubts, onto }: Extract<Action, { do: 'land' | 'sync' }>,
) {
  const last = await quintet.lastOnBranch(id);
  if (last.id !== id) {
    throw new QuintetError(`${last.id} has gone on from this run.`, 'Land it from its page.');
  }
  const options = { acceptDoubts, onto, detach: true };
  await (goal === 'land' ? quintet.land([id], options) : quintet.sync(id, options));
  return { decision: 'taken' } as const;
}

export function act(
  quintet: Quintet,
  id: string,
  action: Action,
): Promise<Pick<Decided, 'decision'>> {
  switch (action.do) {
    case 'answer':
      return answer(quintet, id, action);
    case 'clear':
      return quintet.clear(id, action.condition, action.decision);
    case 'tell':
      return quintet.tell(id, action.text);
    case 'take':
      return quintet.take(id, action.attempt).then(() => ({ decision: 'taken' }));
    case 'land':
    case 'sync':
      return deliver(quintet, id, action);
    default:
      return quintet[action.do](id);
  }
}
