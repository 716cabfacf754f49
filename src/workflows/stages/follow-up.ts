// How a follow-up comes to its branch, and keeps up with it.
import type { BranchQuestion } from '../../activities/branch/follow-up.js';
import { known } from '../../domain/errors.js';
import { NOTHING_EARLIER, planFromTask } from '../../domain/follow-up/earlier.js';
import { nextRound, withCurrent } from '../../domain/run/progress/rounds.js';
import type { Situation } from '../../domain/run/steps.js';
import { someOf } from '../../domain/text.js';
import { otherRuns } from '../runtime/other-runs.js';
import type { Outcome, Uses } from './step.js';
import { retryOrAsk } from '../reporting/outages.js';
import { EndedByPerson } from '../runtime/person/gates.js';

type Run = Uses<'spec' | 'journal' | 'activities' | 'perform' | 'pace' | 'gates'>;

async function readPullBranch(run: Run, { from }: BranchQuestion) {
  const call = () =>
    run.activities("Read the pull request's branch").readPullBranch({ spec: run.spec(), from });
  const found = await retryOrAsk(run, "read the pull request's branch", call);
  if (!found) throw new EndedByPerson('cancelled');
  return found;
}

async function readBranch(run: Run, input: BranchQuestion & { branch: string }) {
  if (run.spec().follows?.pull) return readPullBranch(run, input);
  const { branch, ...rest } = input;
  const found = await run.perform(() =>
    run.activities('Read the branch').readBranch({ spec: { ...run.spec(), branch }, ...rest }),
  );
  if (found.notAmended) {
    run.journal.warn(`The last commit is not amended, because ${found.notAmended}. One is added.`);
  }
  return found;
}

/** Waits for the runs before it, and takes over from the last of them. */
export async function awaitBranch(
  run: Run & Uses<'turns'>,
  { checkout, planning, rounds }: Situation,
): Promise<Outcome> {
  const { journal } = run;
  const spec = run.spec();
  const { after, byPerson, resolves } = known(spec.follows, 'earlier run');
  const open = await otherRuns('Look for runs on the branch').openRuns(after);
  if (open.length > 0) {
    journal.note('info', `Waiting for ${someOf(open)} to finish with ${spec.branch}.`);
    await otherRuns('Wait for the branch').awaitRuns(open);
  }
  const left = await otherRuns('Read the earlier run').inherit(after);
  const branch = (!resolves && left?.branch) || spec.branch;
  const since = left?.base ?? spec.base.commit;
  const question = { branch, since, from: left?.id, made: left?.commit };
  const { base, onBranch } = await readBranch(run, question);
  run.turns.continueConversations(left?.conversations ?? {});

  const { excusedTests = [], raisedDoubts, implementer } = left ?? {};
  // The tester's tests are run again on an attempt that is taken.
  const earlier = { ...(left?.earlier ?? NOTHING_EARLIER), ...(planning.tester && { doubts: [] }) };
  // One that takes an attempt comes with the plan that the attempt was made for.
  const plan = planning.plan ?? planFromTask(spec.task.text, earlier);
  journal.record({ type: 'plan', revision: 1, plan });
  journal.note('info', `Going on with ${branch}, at ${onBranch.tip.commit.slice(0, 7)}.`);
  const isNew = onBranch.ofPull ?? (resolves && resolves.branch !== branch);
  const approval = planning.approval ?? (byPerson ? { by: 'the request', answers: [] } : null);
  return {
    checkout: { ...checkout, base, branch, onBranch, branchAt: isNew ? null : onBranch.tip.commit },
    planning: { ...planning, earlier, plan, planRevision: 1, approval, implementer },
    rounds: { ...rounds, excusedTests, raisedDoubts, round: approval ? 1 : 0 },
  };
}

/** After `prepare`, which reads the checks and the instructions from the base's files. */
export async function takeBranch(run: Run, { checkout, rounds }: Situation): Promise<Outcome> {
  const spec = run.spec();
  const onBranch = known(checkout.onBranch, 'branch');
  const { checkpoint, conflicts } = await run.perform(() =>
    run.activities("Take the branch's files").takeBranch({ spec, tip: onBranch.tip }),
  );
  const { tree } = checkpoint;
  run.journal.record({ type: 'start', start: { round: 1, tree, branch: tree } });
  const resolves = spec.follows?.resolves;
  const isMerge = spec.follows?.pull?.merges !== undefined;
  const checks = resolves?.checks ?? [];
  const sentBack = resolves || isMerge ? { base: spec.base, conflicts, checks } : undefined;
  // A merge with no conflict goes straight to the judges.
  const merged = isMerge && conflicts.length === 0 && { candidate: checkpoint };
  return {
    checkout: { ...checkout, onBranch: { ...onBranch, taken: true } },
    rounds: withCurrent(rounds, { sentBack, ...merged }),
  };
}

/** Adds what has come to the branch meanwhile to the work, which is then judged again. */
export async function catchUp(
  run: Run & Uses<'baseline'>,
  { checkout, rounds }: Situation,
): Promise<Outcome> {
  const { activities, perform } = run;
  const spec = run.spec();
  run.journal.note('info', `${spec.branch} has changed meanwhile, so the work is put on its tip.`);
  const { base, onBranch } = await readBranch(run, {
    branch: spec.branch,
    since: spec.base.commit,
    again: true,
  });
  const { tip } = onBranch;
  const now = await perform(() => activities('Look for edits').checkpoint({ spec }));
  // On a pull request, `branchAt` is the run's own commit, which was not pushed.
  const was = onBranch.ofPull ? checkout.onBranch?.tip.commit : checkout.branchAt;
  const work = { was: known(was, 'branch'), now: now.commit };
  const { checkpoint, conflicts } = await perform(() =>
    activities("Take the branch's files").takeBranch({ spec: { ...spec, base }, tip, work }),
  );
  if (base.commit !== spec.base.commit) run.baseline.reset();
  const start = { round: rounds.round + 1, tree: checkpoint.tree, branch: tip.tree };
  run.journal.record({ type: 'start', start });

  // It is no fault of this run's, so it uses up none of its rounds.
  const spared = { ...rounds, roundCap: rounds.roundCap + 1, requested: true };
  const { implementation } = rounds.current;
  const branchAt = onBranch.ofPull ? checkout.branchAt : tip.commit;
  return {
    checkout: { ...checkout, base, branchAt, onBranch: { ...onBranch, taken: true } },
    rounds: nextRound(
      spared,
      conflicts.length > 0
        ? { sentBack: { base, conflicts, checks: [] } }
        : { implementation, candidate: checkpoint, editedBy: 'person' },
    ),
  };
}

/** A comment may only need an answer, and CI may be red for a reason of its own. */
export function leaveUnchanged({ journal }: Uses<'journal'>): Outcome {
  journal.note('handoff', 'Nothing had to change, so there is no commit.');
  return {};
}
