import type { StopCondition } from '../domain/stop-condition.js';
import type { LiveRun } from './live-run.js';
import type { Setback } from './setbacks.js';

export async function waitUntilCleared(run: LiveRun, condition: StopCondition, situation: string) {
  if (condition.cleared) return;
  await run.gates.ask(
    'stop_condition',
    `${condition.holds ? 'Start' : 'Stop'} condition: ${condition.text}\n${situation}`,
    { id: condition.id },
  );
}

/** Nothing is committed over an open stop condition, or a message that the implementer never saw. */
export async function hearThePerson(run: LiveRun): Promise<Setback | undefined> {
  const { state } = run;
  const unread = () => state.messages.length > state.messagesGiven;
  if (unread()) return { kind: 'message' };

  run.stage = 'commit';
  const situation =
    'The change is reviewed and verified, and the implementer did not stop for this. It is committed once you clear it.';
  await Promise.all(
    state.conditions
      .filter(({ holds }) => !holds)
      .map((condition) => waitUntilCleared(run, condition, situation)),
  );
  await run.unpaused();
  return unread() ? { kind: 'message' } : undefined;
}
