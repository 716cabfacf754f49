// The steps of a round that change something. Each returns a setback, or nothing when it went well.
import { isSound, whyNotJudge } from '../domain/rounds.js';
import { known } from '../domain/state.js';
import type { StopCondition } from '../domain/stop-condition.js';
import { oneLine } from '../domain/text.js';
import { activities } from './activities.js';
import type { LiveRun } from './live-run.js';
import type { Setback } from './setbacks.js';
import { turn } from './turns.js';

async function waitUntilCleared(run: LiveRun, condition: StopCondition, situation: string) {
  if (condition.cleared) return;
  await run.ask('stop_condition', `${condition.text}\n${situation}`, { id: condition.id });
}

export async function implement(run: LiveRun): Promise<Setback | undefined> {
  const { state, spec } = run;
  const { current } = state;
  run.stage = 'implement';
  while (!current.candidate) {
    const reached = state.conditions.find(({ id }) => id === current.stoppedAt?.id);
    if (reached)
      await waitUntilCleared(
        run,
        reached,
        `The implementer stopped: ${current.stoppedAt?.situation}`,
      );

    const activity = activities(`Implement, round ${state.round}`).implement;
    const { handoff, checkpoint, messagesGiven } = await turn(run, 'implementer', activity);
    state.messagesGiven = messagesGiven;
    current.stoppedAt = handoff.stopCondition ?? undefined;
    if (current.stoppedAt) {
      run.note('handoff', `Stopped at ${current.stoppedAt.id}: ${current.stoppedAt.situation}`);
    } else {
      current.implementation = handoff;
      current.candidate = checkpoint;
      run.note('handoff', `Implemented, round ${state.round}: ${oneLine(handoff.summary, 300)}`);
    }
  }
  const reason = whyNotJudge(spec, state);
  return reason ? { kind: 'stuck', reason } : undefined;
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
    state.conditions.map((condition) => waitUntilCleared(run, condition, situation)),
  );
  await run.unpaused();
  return unread() ? { kind: 'message' } : undefined;
}

export async function commit(run: LiveRun): Promise<Setback | undefined> {
  const { spec, state } = run;
  const { current } = state;
  if (!isSound(current)) throw new Error('The candidate has not passed review and verification.');
  if (current.hookFailure) return { kind: 'failed' };

  await run.baselineTaken;
  const outcome = await run.perform(() =>
    activities('Commit').commit({
      spec,
      project: known(state.project, 'project'),
      candidate: known(current.candidate, 'candidate'),
      message: current.implementation?.commitMessage || known(state.plan, 'plan').description,
    }),
  );
  switch (outcome.kind) {
    case 'committed':
      state.result = outcome.result;
      run.note('handoff', `Committed ${outcome.result.commit.slice(0, 7)} to ${spec.branch}.`);
      return undefined;
    case 'edited':
      run.note(
        'info',
        `A ${outcome.by} changed the files after they were judged, so they are judged again.`,
      );
      return { kind: 'edited', by: outcome.by, candidate: outcome.candidate };
    case 'refused':
      current.hookFailure = outcome.verdict;
      run.note('handoff', `The commit hooks failed (${outcome.verdict.detail}).`);
      return { kind: 'failed' };
    case 'impossible': {
      const text = `Git could not make the commit. Mend the cause, then continue.\n${outcome.output.slice(-1500)}`;
      await run.ask('stuck', text, { choices: ['continue', 'abort'] });
      return (await hearThePerson(run)) ?? commit(run);
    }
  }
}
