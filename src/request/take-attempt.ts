// The follow-up that puts another attempt in the place of the one that a finished run has committed.
import type { AttemptsState } from '../domain/attempts/state.js';
import { takenBy } from '../domain/attempts/taking.js';
import { InputError, known } from '../domain/errors.js';
import { followUpSpec } from '../domain/follow-up/inheritance.js';
import { pick } from '../domain/pick.js';
import type { RunSpec } from '../domain/run/spec.js';
import type { RunInput, RunState } from '../domain/run/state.js';
import { hasEnded } from '../domain/run/status.js';
import { stillStored } from '../git/attachments.js';
import { requireTip } from '../git/history/commits.js';
import { mergeFrom } from '../git/history/merge.js';
import { type Branch, whyNotAmendTip } from './follow-up.js';

/** The run whose commit holds the attempt that the branch has now. */
export interface Chooser {
  spec: RunSpec;
  state: RunState;
}

/** The commit whose change is to go. A follow-up's own may hold what the branch gained meanwhile. */
function replacedBy({ attempts, onBranch, result }: RunState): string {
  const { all, winner, madeOn } = known(attempts, 'attempts');
  if (!onBranch || onBranch.tip.commit === madeOn) return known(result, 'commit').commit;
  return known(all.find(({ number }) => number === winner?.number)?.work, 'work').shown.checkpoint
    .commit;
}

export async function buildTaking(
  branch: Branch,
  { spec: before, state }: Chooser,
  { id, number, by }: { id: string; number: number; by: string },
): Promise<{ input: RunInput; notices: string[] }> {
  const { repo, runs, latest, first, pushed, watched } = branch;
  const { all } = known(state.attempts, 'attempts');
  const attempt = known(all[number - 1], 'attempt');
  if (watched) {
    throw new InputError(
      `${id} is watching ${watched}, whose commits are never replaced.`,
      `Stop that first: quintet cancel ${first}`,
    );
  }
  const madeOn = replacedBy(state);
  const { commit } = known(attempt.work, 'work').shown.checkpoint;
  const isKept = async (name: string) => (await repo.find(name)) !== 'missing';
  if (!(await isKept(commit)) || !(await isKept(madeOn))) {
    throw new InputError(
      `Attempt ${number} is no longer kept: \`quintet gc\` has removed it.`,
      `To ask for a change: quintet follow-up ${id} "TEXT"`,
    );
  }

  const tip = await requireTip(repo, latest.branch, latest.commit);
  const swapped = await mergeFrom(repo, madeOn, tip.commit, commit);
  if (swapped.tree === tip.tree && swapped.conflicts.length === 0) {
    throw new InputError(
      `${latest.branch} has the change of attempt ${number} already.`,
      `To ask for more: quintet follow-up ${id} "TEXT"`,
    );
  }
  const isLast = latest.id === before.id && runs.every(hasEnded);
  const wasAdded = state.attempts?.inherited && !state.onBranch?.amends;
  const whyAdded =
    isLast && !wasAdded ? await whyNotAmendTip(branch, tip.commit) : 'other work builds on it';
  const after = runs.map((run) => run.id);
  const asked = { id, first, after, byPerson: true, takes: true } as const;
  const follows = { ...asked, amend: !whyAdded, tip: tip.commit, pushed };
  const startedAt = new Date().toISOString();
  const own = { id: branch.nextId, base: branch.spec.base, startedAt, task: '', follows };
  const usual = followUpSpec(branch.spec, latest, own);
  const kept = await stillStored(repo.git, usual.attachments);
  const spec: RunSpec = {
    ...usual,
    task: before.task,
    recipe: usual.recipe && { ...usual.recipe, plan: undefined },
    attachments: kept.length > 0 ? kept : undefined,
  };

  const winner = takenBy(by, number);
  const attempts: AttemptsState = { all, madeOn, winner, taking: true, inherited: true };
  const written = state.tester?.outcome;
  const hasTests = !written || !('tests' in written) || (await isKept(written.tests.commit));
  const startsWith = {
    ...pick(state, ['exploration', 'plan', 'approval', 'revisionNotes', 'answered', 'messages']),
    tester: hasTests ? state.tester : undefined,
    attempts,
  };
  const notices = [
    whyAdded
      ? `A commit is added to ${latest.branch} for attempt ${number}. The chosen one's stays, because ${whyAdded}.`
      : `Once it is reviewed and verified, attempt ${number} takes the place of the last commit of ${latest.branch}.`,
  ];
  return { input: { spec, startsWith }, notices };
}
