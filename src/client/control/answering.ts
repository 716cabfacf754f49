// An answer that a person gave in a form, whatever the kind of its gate.
import type { Gate } from '../../domain/gates/gate.js';
import type { RunStatus } from '../../domain/run/status.js';
import type { Decided } from './deciding.js';
import type { Quintet } from '../quintet.js';

export interface FormAnswer {
  choice: string;
  note?: string;
  /** To a plan's questions, by id. */
  answers?: Record<string, string>;
}

/** `run` is the status in which `gate` was open. Each call names the gate or the revision, so that
 * the run itself refuses a late answer. */
export function sendAnswer(
  quintet: Quintet,
  { id, planRevision }: RunStatus,
  gate: Gate,
  given: FormAnswer,
): Promise<Decided> {
  const { choice, note = '', answers } = given;
  if (gate.kind === 'plan' && choice === 'approve') {
    return quintet.approve(id, { revision: planRevision, answers, note: note || undefined });
  }
  return gate.kind === 'stop_condition' && choice === 'clear'
    ? quintet.clear(id, gate.id, note)
    : quintet.answer(id, gate.id, choice, note || undefined, answers);
}
