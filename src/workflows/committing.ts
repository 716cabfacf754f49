import { isSound } from '../domain/rounds.js';
import { known, type RunState } from '../domain/state.js';
import { hearThePerson } from './conditions.js';
import type { LiveRun } from './live-run.js';
import type { Setback } from './setbacks.js';

export async function askAfterFailedCommit(run: LiveRun, output: string): Promise<void> {
  const text = `Git could not make the commit. Mend the cause, then continue.\n${output.slice(-1500)}`;
  await run.gates.ask('stuck', text, { choices: ['continue', 'abort'] });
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
    run.activities('Commit').commit({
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
