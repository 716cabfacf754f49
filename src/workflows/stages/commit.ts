import type { Impossible } from '../../activities/judging/hooks.js';
import { isSound } from '../../domain/run/rounds.js';
import { known, type RunState } from '../../domain/run/state.js';
import { paragraphs } from '../../domain/text.js';
import { awaitMessagesAndStopConditions } from './stop-conditions.js';
import type { LiveRun } from '../runtime/live-run.js';
import type { Setback } from './recover.js';

const OUTPUT_CHARS = 1500;

function whatWentWrong({ spec }: LiveRun, cause: Impossible['cause']): string {
  if (cause === 'branch') {
    return `A hook may be refusing the branch ${spec.branch}: it looks at the branch, and fails without this change too. Rename the branch, or continue after mending the hook or with a note for the implementer. For later runs, set \`branch: "feat/{id}"\` or the like in quintet.yaml.`;
  }
  return cause === 'setup'
    ? 'The set-up failed before the commit, and the hooks may depend on it. Mend the cause, then continue.'
    : 'Git could not make the commit. Mend the cause, then continue.';
}

async function askForBranchName(run: LiveRun, text: string, problem?: string): Promise<void> {
  const { choice, note } = await run.gates.ask('stuck', paragraphs(problem, text), {
    choices: ['rename', 'continue', 'abort'],
  });
  const name = note?.trim() ?? '';
  if (choice !== 'rename' || name === run.spec.branch) return;
  const refusal = await run.perform(() =>
    run.activities("Check the branch's name").checkBranchName({ spec: run.spec, name }),
  );
  if (refusal) return askForBranchName(run, text, refusal);
  run.state.branch = name;
}

export async function askAfterFailedCommit(
  run: LiveRun,
  output: string,
  cause?: Impossible['cause'],
): Promise<void> {
  const text = `${whatWentWrong(run, cause)}\n${output.slice(-OUTPUT_CHARS)}`;
  if (cause === 'branch') return askForBranchName(run, text);
  await run.gates.ask('stuck', text, { choices: ['continue', 'abort'] });
}

/** False when the change was verified, or accepted, with a set-up that fails. */
function needsSetup({ setup, current }: RunState): boolean {
  return setup !== 'waived' && !current.verification?.checks.some(({ name }) => name === 'setup');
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
      needsSetup: needsSetup(state),
    }),
  );
  switch (outcome.kind) {
    case 'committed':
      current.committed = outcome.committed;
      state.branchAt = outcome.committed.commit;
      run.note('handoff', `Committed ${outcome.committed.commit.slice(0, 7)} to ${spec.branch}.`);
      return undefined;
    case 'edited':
      // It is no fault of the change's, and cannot recur, so it uses up no round.
      if (outcome.passed) state.roundCap += 1;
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
      await askAfterFailedCommit(run, outcome.output, outcome.cause);
      return (await awaitMessagesAndStopConditions(run)) ?? commit(run);
  }
}
