import type { StopCondition } from '../../domain/gates/stop-condition.js';
import { hasUnread } from '../../domain/run/steering.js';
import type { LiveRun } from '../runtime/live-run.js';
import type { Setback } from './recover.js';

/** The conditions that are asked together. Sending the work back at one withdraws the others. */
export interface Asking {
  sentBack?: { condition: StopCondition; note: string | null };
}

/** Waits until a person clears the condition, or sends the work back, which `asking` then shows. */
export async function askAbout(
  run: LiveRun,
  condition: StopCondition,
  situation: string,
  asking: Asking,
): Promise<void> {
  if (condition.cleared) return;
  const { id, text, holds, timesAsked } = condition;
  const answer = await run.gates.askUnless(
    () => asking.sentBack !== undefined,
    'stop_condition',
    `${holds ? 'Start' : 'Stop'} condition: ${text}\n${situation}`,
    { id, asked: timesAsked && timesAsked + 1 },
  );
  if (answer?.choice === 'clear') return;
  condition.timesAsked = (timesAsked ?? 0) + 1;
  if (answer) asking.sentBack = { condition, note: answer.note };
}

/** Nothing is committed over an open stop condition, or a message that the implementer never saw. */
export async function awaitMessagesAndStopConditions(run: LiveRun): Promise<Setback | undefined> {
  const { state } = run;
  if (hasUnread(state)) return { kind: 'message' };

  run.stage = 'commit';
  const situation =
    'The change is reviewed and verified, and the implementer did not stop for this. Clearing it commits the change as it is, whatever you write. To say no, choose revise or abort.';
  const asking: Asking = {};
  await Promise.all(
    state.conditions
      .filter(({ holds }) => !holds)
      .map((condition) => askAbout(run, condition, situation, asking)),
  );
  if (asking.sentBack) return { kind: 'message', atGate: true };
  await run.unpaused();
  return hasUnread(state) ? { kind: 'message' } : undefined;
}
