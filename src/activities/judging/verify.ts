// The verifier is not a model: it runs the checks on the candidate, in a checkout no agent enters.
import { isGreen, needsMeasuringAgain } from '../../domain/verdicts/baseline.js';
import { blockers, type CheckEvidence, verificationOf } from '../../domain/verdicts/comparison.js';
import { type Checkpoint, isSubIssue } from '../../domain/run/spec.js';
import { known } from '../../domain/errors.js';
import { wasKilled } from '../../domain/verdicts/killed.js';
import { verdictsOnMissingTests } from '../../domain/verdicts/tests-run.js';
import {
  type CheckVerdict,
  commandVerdict,
  type Verification,
  verificationFrom,
} from '../../domain/verdicts/verification.js';
import { runRef } from '../../git/repository.js';
import { baselineCache } from './baseline-cache.js';
import { type BaselineInput, ensureBaseline, measureAgain, openBase } from './baseline.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openVerify } from '../checkouts/open.js';
import { openForChecks } from './running-checks.js';
import { hideSecretsIn, type SecretDeps } from './secrets.js';
import { saveResults } from './test-results.js';
import { leftOutIn, type Touched, touchedBy } from './touched-projects.js';

export interface VerifyInput extends BaselineInput {
  candidate: Checkpoint;
  round: number;
  mustPass: string[];
  redLastRound: string[];
  forTeam?: boolean;
}

type Input = Omit<VerifyInput, 'round'>;

export async function verify(deps: CheckoutDeps & SecretDeps, input: VerifyInput) {
  await hideSecretsIn(deps, input.candidate);
  return { ...(await verificationFor(deps, input)), round: input.round };
}

/** Runs the checks that are `due` from a clean start, with those before them, which may build what they need. */
async function runAgain(
  deps: CheckoutDeps,
  input: Input,
  evidence: CheckEvidence[],
  { why, due, into }: { why: string; due: (each: CheckEvidence) => boolean; into: 'run' | 'rerun' },
) {
  const last = evidence.findLastIndex(due);
  if (last < 0) return;

  const again = await openForChecks(deps, input.project.setup, input.candidate.commit);
  for (const each of evidence.slice(0, last + 1)) {
    const sharing = due(each) ? 'alone if soon' : 'shared';
    const run = await again.run(each.check, { why, probes: !each.base.unprobed, sharing });
    if (due(each)) each[into] = run;
  }
}

const repeatKilled = (deps: CheckoutDeps, input: Input, evidence: CheckEvidence[]) =>
  runAgain(deps, input, evidence, {
    why: 'again after a kill',
    due: ({ run }) => wasKilled(run),
    into: 'run',
  });

/** Gives a second run to each check whose failures would block, unless it has had one. */
const lookForFlakes = (deps: CheckoutDeps, input: Input, evidence: CheckEvidence[]) =>
  runAgain(deps, input, evidence, {
    why: 'again, to find flaky tests',
    due: ({ base, run, rerun }) =>
      !rerun && !run.timedOut && blockers(base, run, input.mustPass).length > 0,
    into: 'rerun',
  });

/** Runs a project's checks on the candidate. A set-up that fails gives a verdict instead. */
async function evidenceFor(
  deps: CheckoutDeps,
  input: Input,
): Promise<CheckEvidence[] | CheckVerdict> {
  const { project, candidate } = input;
  const { commit, tree } = candidate;
  if (project.checks.length === 0) return [];

  const baseline = await ensureBaseline(deps, input);
  const session = await openForChecks(deps, project.setup, commit);
  const failure = session.setupFailure;
  if (failure) {
    // It is the change's fault only if the base can still be set up.
    const outcome = (await openBase(deps, project)).setupFailure ? 'unverified' : 'failed';
    return commandVerdict('setup', failure.command, outcome, failure);
  }

  const evidence: CheckEvidence[] = [];
  for (const [index, check] of project.checks.entries()) {
    const base = known(baseline.runs[index], 'baseline');
    evidence.push({ check, base, run: await session.run(check, { probes: !base.unprobed }) });
  }
  await repeatKilled(deps, input, evidence);
  await lookForFlakes(deps, input, evidence);
  const stale = evidence.flatMap(({ base, run, rerun }, index) =>
    needsMeasuringAgain(base, rerun ?? run) ? index : [],
  );
  if (stale.length > 0) {
    const { runs } = await measureAgain(deps, input, baseline, stale);
    for (const [index, each] of evidence.entries()) each.base = known(runs[index], 'baseline');
    await lookForFlakes(deps, input, evidence);
  }
  // In a team, this tree may well be the next sub-issue's base.
  if ((isSubIssue(deps.spec) || input.forTeam) && evidence.every(({ run }) => isGreen(run))) {
    const runs = evidence.map(({ base, run }) => ({ ...run, unprobed: base.unprobed }));
    (await baselineCache(deps, project, tree)).record(runs);
  }
  return evidence;
}

/** The tests of projects that the change touches, and verdicts on those that did not run. */
async function furtherEvidence(
  deps: CheckoutDeps,
  input: Input,
  touched: Touched,
  own: CheckEvidence[],
) {
  const project = touched.further;
  const found = await evidenceFor(deps, { ...input, project, further: true });
  if (!Array.isArray(found)) return { evidence: own, verdicts: [found] };
  const evidence = [...own, ...found];
  await openVerify(deps, input.candidate.commit);
  const verdicts = verdictsOnMissingTests(evidence, leftOutIn(deps.verify.dir, touched, evidence));
  return { evidence, verdicts };
}

export async function verificationFor(deps: CheckoutDeps, input: Input): Promise<Verification> {
  const { project } = input;
  const { tree } = input.candidate;
  const runs = project.checks.length > 0 ? (await ensureBaseline(deps, input)).runs : [];
  const atBase = project.checks.map((check, index) => ({ check, run: runs[index] }));
  // Before the candidate is set up, which a look at the base would undo.
  const touched = await touchedBy(deps, project, tree, atBase);

  const own = await evidenceFor(deps, input);
  if (!Array.isArray(own)) {
    saveResults(deps, tree, project.setup, []);
    return verificationFrom(tree, [own]);
  }
  const { evidence, verdicts } = touched
    ? await furtherEvidence(deps, input, touched, own)
    : { evidence: own, verdicts: [] };
  saveResults(deps, tree, (touched?.further ?? project).setup, evidence);
  const { unlisted, ...verification } = verificationOf(tree, evidence, input);
  verification.checks.push(...verdicts);
  if (unlisted.length === 0) return verification;
  const unlistedBlob = await deps.repo.storeText(
    runRef(deps.spec.id, 'vanished'),
    unlisted.join('\n'),
  );
  return { ...verification, unlistedBlob };
}
