// The verifier is not a model: it runs the checks on the candidate, in a checkout no agent enters.
import type { Check, CheckRun } from '../domain/check.js';
import { blockers, type CheckEvidence, isExplained, verificationOf } from '../domain/comparison.js';
import type { Checkpoint } from '../domain/spec.js';
import { known } from '../domain/state.js';
import {
  commandVerdict,
  couldNotStart,
  type Verification,
  verificationFrom,
} from '../domain/verification.js';
import {
  type BaselineInput,
  ensureBaseline,
  measureBaseline,
  runLogged,
  shareBaseline,
} from './baseline.js';
import { openVerify, setUp } from './checkouts.js';
import type { Workspace } from './workspace.js';

export interface VerifyInput extends BaselineInput {
  candidate: Checkpoint;
  round: number;
  mustPass: string[];
  redLastRound: string[];
  forTeam?: boolean;
}

export async function verify(
  workspace: Workspace,
  input: VerifyInput,
): Promise<Verification & { round: number }> {
  return { ...(await verificationFor(workspace, input)), round: input.round };
}

export async function verificationFor(
  workspace: Workspace,
  input: Omit<VerifyInput, 'round'>,
): Promise<Verification> {
  const { project, candidate, mustPass } = input;
  const { commit, tree } = candidate;
  if (project.checks.length === 0) return verificationFrom(tree, []);

  const baseline = await ensureBaseline(workspace, input);
  await openVerify(workspace, commit);
  const failure = await setUp(workspace, workspace.verify, project.setup, { commit, head: commit });
  if (failure) {
    // It is the change's fault only if the base can still be set up.
    const { setUp: works } = await measureBaseline(workspace, { ...project, checks: [] });
    const outcome = works ? 'failed' : 'unverified';
    return verificationFrom(tree, [commandVerdict('setup', failure.command, outcome, failure)]);
  }

  const evidence: CheckEvidence[] = [];
  let fresh = true;
  const runOnCandidate = async (check: Check, when?: string) => {
    // The run before may have rewritten files, and each must judge the candidate itself.
    if (!fresh) await workspace.verify.restoreTracked(commit);
    fresh = false;
    return runLogged(workspace, check, when);
  };
  for (const [index, check] of project.checks.entries()) {
    const base = known(baseline.runs[index], 'baseline');
    const run = await runOnCandidate(check);
    const doubtful = !run.timedOut && blockers(base, run, mustPass).length > 0;
    let rerun: CheckRun | undefined;
    if (doubtful) {
      // From a clean start: a test that passes on what its first run left behind is not flaky.
      await openVerify(workspace, commit);
      for (const again of project.checks.slice(0, index + 1)) {
        rerun = await runOnCandidate(again, ' (again, to find flaky tests)');
      }
    }
    evidence.push({ check, base, run, rerun });
  }

  // A missing program is the change's fault only if the base can still find it.
  for (const each of evidence) {
    if (!couldNotStart(each.run) || !isExplained(each.base)) continue;
    const { runs } = await measureBaseline(workspace, { ...project, checks: [each.check] });
    each.base = known(runs[0], 'baseline');
  }
  const verification = verificationOf(tree, evidence, input);
  // In a team, this tree may well be the next sub-issue's base.
  if (input.spec.parent || input.forTeam) {
    const runs = evidence.flatMap(({ run, rerun }) => (rerun ? [] : run));
    if (runs.length === evidence.length) shareBaseline(workspace, project, tree, runs);
  }
  return verification;
}
