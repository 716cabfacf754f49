// The verifier is not a model: it runs the checks on the candidate, in a checkout no agent enters.
import { isGreen, needsMeasuringAgain } from '../domain/baseline.js';
import { blockers, type CheckEvidence, verificationOf } from '../domain/comparison.js';
import type { Checkpoint } from '../domain/spec.js';
import { known } from '../domain/state.js';
import { commandVerdict, type Verification, verificationFrom } from '../domain/verification.js';
import { runRef } from '../git/repository.js';
import { baselineCache } from './baseline-cache.js';
import { type BaselineInput, ensureBaseline, measureAgain, openBase } from './baseline.js';
import { openForChecks } from './running-checks.js';
import type { Workspace } from './workspace.js';

export interface VerifyInput extends BaselineInput {
  candidate: Checkpoint;
  round: number;
  mustPass: string[];
  redLastRound: string[];
  forTeam?: boolean;
}

type Input = Omit<VerifyInput, 'round'>;

export async function verify(
  workspace: Workspace,
  input: VerifyInput,
): Promise<Verification & { round: number }> {
  return { ...(await verificationFor(workspace, input)), round: input.round };
}

/** Gives a second run to each check whose failures would block, unless it has had one. */
async function lookForFlakes(workspace: Workspace, input: Input, evidence: CheckEvidence[]) {
  const due = ({ base, run, rerun }: CheckEvidence) =>
    !rerun && !run.timedOut && blockers(base, run, input.mustPass).length > 0;
  const last = evidence.findLastIndex(due);
  if (last < 0) return;

  const again = await openForChecks(workspace, input.project.setup, input.candidate.commit);
  for (const each of evidence.slice(0, last + 1)) {
    const rerun = await again.run(each.check, {
      why: 'again, to find flaky tests',
      probes: !each.base.unprobed,
      company: due(each) ? 'alone if soon' : 'any',
    });
    if (due(each)) each.rerun = rerun;
  }
}

export async function verificationFor(workspace: Workspace, input: Input): Promise<Verification> {
  const { project, candidate } = input;
  const { commit, tree } = candidate;
  if (project.checks.length === 0) return verificationFrom(tree, []);

  const baseline = await ensureBaseline(workspace, input);
  const session = await openForChecks(workspace, project.setup, commit);
  const failure = session.setupFailure;
  if (failure) {
    // It is the change's fault only if the base can still be set up.
    const outcome = (await openBase(workspace, project)).setupFailure ? 'unverified' : 'failed';
    return verificationFrom(tree, [commandVerdict('setup', failure.command, outcome, failure)]);
  }

  const evidence: CheckEvidence[] = [];
  for (const [index, check] of project.checks.entries()) {
    const base = known(baseline.runs[index], 'baseline');
    evidence.push({ check, base, run: await session.run(check, { probes: !base.unprobed }) });
  }
  await lookForFlakes(workspace, input, evidence);
  const stale = evidence.flatMap(({ base, run, rerun }, index) =>
    needsMeasuringAgain(base, rerun ?? run) ? index : [],
  );
  if (stale.length > 0) {
    const { runs } = await measureAgain(workspace, input, baseline, stale);
    for (const [index, each] of evidence.entries()) each.base = known(runs[index], 'baseline');
    await lookForFlakes(workspace, input, evidence);
  }
  // In a team, this tree may well be the next sub-issue's base.
  if ((input.spec.parent || input.forTeam) && evidence.every(({ run }) => isGreen(run))) {
    const runs = evidence.map(({ base, run }) => ({ ...run, unprobed: base.unprobed }));
    baselineCache(workspace, project, tree).record(runs);
  }

  const { unlisted, ...verification } = verificationOf(tree, evidence, input);
  if (unlisted.length === 0) return verification;
  const ref = runRef(input.spec.id, 'vanished');
  return {
    ...verification,
    unlistedBlob: await workspace.repo.storeText(ref, unlisted.join('\n')),
  };
}
