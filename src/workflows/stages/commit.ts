// From a candidate that every judge has passed to a commit on the run's branch.
import { known } from '../../domain/errors.js';
import { withCurrent } from '../../domain/run/progress/rounds.js';
import type { CommitFailure, Situation } from '../../domain/run/steps.js';
import type { Member } from '../../domain/team/team.js';
import { paragraphs } from '../../domain/text.js';
import type { Outcome, Uses } from './step.js';

const OUTPUT_CHARS = 1500;

function whatWentWrong(branch: string, cause: CommitFailure['cause']): string {
  if (cause === 'branch') {
    return `A hook may be refusing the branch ${branch}: it looks at the branch, and fails without this change too. Rename the branch, or continue after mending the hook or with a note for the implementer. For later runs, set \`branch: "feat/{id}"\` or the like in quintet.yaml.`;
  }
  return cause === 'setup'
    ? 'The set-up failed before the commit, and the hooks may depend on it. Mend the cause, then continue.'
    : 'Git could not make the commit. Mend the cause, then continue.';
}

export async function askAboutCommit(
  { spec, activities, perform, gates }: Uses<'spec' | 'activities' | 'perform' | 'gates'>,
  { checkout }: Pick<Situation, 'checkout'>,
  { failure: { output, cause } }: { failure: CommitFailure },
): Promise<Outcome> {
  const text = `${whatWentWrong(spec().branch, cause)}\n${output.slice(-OUTPUT_CHARS)}`;
  for (let refusal: string | null | undefined; ;) {
    const { choice, note } = await gates.ask('stuck', refusal ? paragraphs(refusal, text) : text, {
      choices: cause === 'branch' ? ['rename', 'continue', 'abort'] : ['continue', 'abort'],
    });
    const name = note?.trim() ?? '';
    if (choice !== 'rename' || name === spec().branch) return {};
    refusal = await perform(() =>
      activities("Check the branch's name").checkBranchName({ spec: spec(), name }),
    );
    if (refusal) continue;
    // A follow-up's new branch is yet to be made.
    const branchAt = checkout.onBranch ? null : checkout.branchAt;
    return { checkout: { ...checkout, branch: name, branchAt } };
  }
}

/** A lead's commit lists those of its sub-issues. */
function leadsMessage(description: string, members: Member[]): string {
  const parts = members.flatMap(({ offer, commit: landed }) =>
    landed ? `- ${offer?.message.split('\n')[0]}` : [],
  );
  return `${description}\n\n${parts.join('\n')}`.trim();
}

export async function commit(
  run: Uses<'spec' | 'journal' | 'activities' | 'perform' | 'baseline' | 'childRuns'>,
  { checkout, planning, rounds }: Situation,
): Promise<Outcome> {
  const { journal } = run;
  const { candidate, implementation, verification } = rounds.current;
  const input = {
    spec: run.spec(),
    project: known(checkout.project, 'project'),
    candidate: known(candidate, 'candidate'),
    message:
      implementation?.commitMessage ||
      leadsMessage(known(planning.plan, 'plan').description, run.childRuns.members),
    branchAt: checkout.branchAt,
    onBranch: checkout.onBranch,
    // Not when the change was verified, or accepted, with a set-up that fails.
    needsSetup:
      checkout.setup !== 'waived' && !verification?.checks.some(({ name }) => name === 'setup'),
  };
  await run.baseline.taken;
  const outcome = await run.perform(() => run.activities('Commit').commit(input));
  switch (outcome.kind) {
    case 'committed': {
      const { committed } = outcome;
      journal.record({ type: 'commit', commitMessage: committed.message });
      journal.note('handoff', `Committed ${committed.commit.slice(0, 7)} to ${input.spec.branch}.`);
      return {
        checkout: { ...checkout, branchAt: committed.commit },
        rounds: withCurrent(rounds, { committed }),
      };
    }
    case 'edited':
      journal.note(
        'info',
        `A ${outcome.by} changed the files after they were judged, so they are judged again.`,
      );
      return {
        // It is no fault of the change's, and cannot recur, so it uses up no round.
        rounds: { ...rounds, roundCap: rounds.roundCap + (outcome.passed ? 1 : 0) },
        obstacle: { kind: 'edited', by: outcome.by, candidate: outcome.candidate },
      };
    case 'refused':
      journal.note('handoff', `The commit hooks failed (${outcome.verdict.detail}).`);
      return {
        rounds: withCurrent(rounds, { hookFailure: outcome.verdict }),
        obstacle: { kind: 'failed' },
      };
    case 'moved':
      return { obstacle: { kind: 'branchMoved' } };
    case 'impossible':
      return { obstacle: { kind: 'commitFailed', failure: outcome } };
  }
}
