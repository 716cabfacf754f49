// The points at which only a person may let a run go on.
import { known } from '../../domain/errors.js';
import type { StopCondition } from '../../domain/gates/stop-condition.js';
import { withCurrent } from '../../domain/run/progress/rounds.js';
import type { Situation } from '../../domain/run/steps.js';
import type { Gates } from '../runtime/person/gates.js';
import type { Outcome, Uses } from './step.js';

/** The conditions that are asked together. Sending the work back at one withdraws the others. */
export interface Asking {
  sentBack?: { condition: StopCondition; note: string | null };
}

/** Waits until a person clears the condition, or sends the work back, which `asking` then shows. */
export async function askAbout(
  gates: Gates,
  condition: StopCondition,
  situation: string,
  asking: Asking,
): Promise<void> {
  if (condition.cleared) return;
  const { id, text, holds, timesAsked } = condition;
  const answer = await gates.askUnless(
    () => asking.sentBack !== undefined,
    'stop_condition',
    `${holds ? 'Start' : 'Stop'} condition: ${text}\n${situation}`,
    { id, asked: timesAsked && timesAsked + 1 },
  );
  if (answer?.choice === 'clear') return;
  condition.timesAsked = (timesAsked ?? 0) + 1;
  if (answer) asking.sentBack = { condition, note: answer.note };
}

export async function askAtStop(
  { gates }: Uses<'gates'>,
  { rounds, conditions }: Situation,
): Promise<Outcome> {
  const { id, situation } = known(rounds.current.stoppedAt, 'stop');
  const reached = known(
    conditions.find((each) => each.id === id),
    'such condition',
  );
  const text = `The implementer stopped: ${situation}\nClearing it lets the work go on, and be committed. To say no, choose revise or abort.`;
  const asking: Asking = {};
  await askAbout(gates, reached, text, asking);
  return asking.sentBack ? { rounds: withCurrent(rounds, { stoppedAt: undefined }) } : {};
}

/** Nothing is committed over an open stop condition, or a message that the implementer never saw. */
export async function awaitMessagesAndStopConditions(
  { journal, pace, gates, steering }: Uses<'journal' | 'pace' | 'gates' | 'steering'>,
  { conditions }: Situation,
): Promise<Outcome> {
  if (steering.hasUnread) return { obstacle: { kind: 'message' } };

  journal.stage = 'commit';
  const situation =
    'The change is reviewed and verified, and the implementer did not stop for this. Clearing it commits the change as it is, whatever you write. To say no, choose revise or abort.';
  const asking: Asking = {};
  await Promise.all(
    conditions
      .filter(({ holds }) => !holds)
      .map((each) => askAbout(gates, each, situation, asking)),
  );
  if (asking.sentBack) return { obstacle: { kind: 'message', atGate: true } };
  await pace.unpaused();
  return steering.hasUnread ? { obstacle: { kind: 'message' } } : {};
}
