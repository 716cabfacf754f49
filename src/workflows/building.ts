// The steps of a round that change something. Each returns a setback, or nothing when it went well.
import { isSound, whyNotJudge } from '../domain/rounds.js';
import { known, type RunState } from '../domain/state.js';
import type { StopCondition } from '../domain/stop-condition.js';
import { oneLine, someOf } from '../domain/text.js';
import { activities } from './activities.js';
import type { LiveRun } from './live-run.js';
import type { Setback } from './setbacks.js';
import { turn } from './turns.js';

export async function waitUntilCleared(run: LiveRun, condition: StopCondition, situation: string) {
  if (condition.cleared) return;
  await run.ask(
    'stop_condition',
    `${condition.holds ? 'Start' : 'Stop'} condition: ${condition.text}\n${situation}`,
    { id: condition.id },
  );
}

/** Asks a person for files that the implementer of a sub-issue insists on. */
async function settleOwnership(run: LiveRun, paths: string[], why: string): Promise<void> {
  const { current, messages } = run.state;
  const text = `This sub-issue does not own ${someOf(paths, 20)}.\n${why}`;
  const { choice, note } = await run.ask('ownership', text);
  if (note) messages.push(note);
  if (choice === 'reassign') run.grant(paths);
  current.trespass = choice === 'reassign' ? undefined : { paths, why: null, refused: true };
  // Work that was finished but for the permission needs no further turn.
  if (choice === 'refuse' || note) current.candidate = undefined;
}

async function implementerTurn(run: LiveRun): Promise<void> {
  const { state, spec } = run;
  const { current } = state;
  const activity = activities(`Implement, round ${state.round}`).implement;
  const { handoff, checkpoint, told, outside } = await turn(run, 'implementer', activity);
  state.messagesGiven = told;
  current.stoppedAt = handoff.stopCondition ?? undefined;
  if (current.stoppedAt) {
    return run.note(
      'handoff',
      `Stopped at ${current.stoppedAt.id}: ${current.stoppedAt.situation}`,
    );
  }

  const needs = spec.parent ? handoff.needs : [];
  const paths = [...new Set([...outside, ...needs.map((need) => need.path)])];
  if (paths.length > 0) {
    const again = current.trespass ? 'The implementer was told so, and changed them again.' : null;
    current.trespass = {
      paths,
      why: needs.map((need) => need.why).join('\n') || again,
      refused: false,
    };
    run.note('handoff', `Not this sub-issue's to change: ${someOf(paths)}.`);
    if (needs.length > 0 || !again) return;
  } else {
    current.trespass = undefined;
    run.note('handoff', `Implemented, round ${state.round}: ${oneLine(handoff.summary, 300)}`);
  }
  current.implementation = handoff;
  current.candidate = checkpoint;
}

export async function implement(run: LiveRun): Promise<Setback | undefined> {
  const { state } = run;
  const { current } = state;
  run.stage = 'implement';
  for (;;) {
    const reached = state.conditions.find(({ id }) => id === current.stoppedAt?.id);
    if (reached)
      await waitUntilCleared(
        run,
        reached,
        `The implementer stopped: ${current.stoppedAt?.situation}`,
      );
    if (current.trespass?.why)
      await settleOwnership(run, current.trespass.paths, current.trespass.why);
    if (current.candidate) break;
    await implementerTurn(run);
  }
  const reason = whyNotJudge(run.spec, state);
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
    state.conditions
      .filter(({ holds }) => !holds)
      .map((condition) => waitUntilCleared(run, condition, situation)),
  );
  await run.unpaused();
  return unread() ? { kind: 'message' } : undefined;
}

export async function askAfterFailedCommit(run: LiveRun, output: string): Promise<void> {
  const text = `Git could not make the commit. Mend the cause, then continue.\n${output.slice(-1500)}`;
  await run.ask('stuck', text, { choices: ['continue', 'abort'] });
}

function messageFor(state: RunState): string {
  const { description } = known(state.plan, 'plan');
  const parts = (state.team?.members ?? []).flatMap(({ offer, commit: landed }) =>
    landed ? `- ${offer?.message.split('\n')[0]}` : [],
  );
  return (
    state.current.implementation?.commitMessage || `${description}\n\n${parts.join('\n')}`.trim()
  );
}

export async function commit(run: LiveRun): Promise<Setback | undefined> {
  const { spec, state } = run;
  const { current } = state;
  if (!isSound(current)) throw new Error('The candidate has not passed review and verification.');
  if (current.hookFailure) return { kind: 'failed' };
  if (current.committed) return undefined;

  await run.baselineTaken;
  const outcome = await run.perform(() =>
    activities('Commit').commit({
      spec,
      project: known(state.project, 'project'),
      candidate: known(current.candidate, 'candidate'),
      message: messageFor(state),
      branchAt: state.branchAt,
    }),
  );
  switch (outcome.kind) {
    case 'committed':
      current.committed = outcome.committed;
      state.branchAt = outcome.committed.commit;
      run.note('handoff', `Committed ${outcome.committed.commit.slice(0, 7)} to ${spec.branch}.`);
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
    case 'impossible':
      await askAfterFailedCommit(run, outcome.output);
      return (await hearThePerson(run)) ?? commit(run);
  }
}
