// The proof's activity: it reads the diff, and runs the experiments in the verify checkout.
import { testNameOf } from '../../checks/test-names.js';
import type { TesterState } from '../../domain/run/progress/planning.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { someOf } from '../../domain/text.js';
import { boundedProof, emptyProof, type ProofVerdict } from '../../domain/verdicts/proof.js';
import { runRef } from '../../git/repository.js';
import { type FileChange, readChange } from '../../proof/diff/change.js';
import { unusualSource, unusualSupport } from '../../proof/diff/test-support.js';
import {
  type Findings,
  runExperiments,
  type Setting,
} from '../../proof/experiments/experiments.js';
import { runTesterTests } from '../../proof/experiments/tester.js';
import { Trials } from '../../proof/experiments/trials.js';
import { Subject } from '../../proof/subject.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import type { RunEnvironment } from '../run/environment.js';
import type { BaselineInput } from './baseline.js';
import { diffDoubts } from './diff-doubts.js';
import { testRunner } from './running-variants.js';
import type { SecretDeps } from './secrets.js';
import {
  type CheckResults,
  hasTests,
  resultsOf,
  type SavedResults,
  savedResults,
} from './test-results.js';
import { verificationFor } from './verify.js';

export type ProveDeps = CheckoutDeps & SecretDeps & RunEnvironment;

export interface ProveInput extends BaselineInput {
  candidate: Checkpoint;
  /** The names of the checks that have failed. */
  failed: string[];
  plan: Setting['plan'];
  tester?: TesterState['outcome'];
}

const MEDIA = /\.(png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm)$/i;
const NO_RESULTS = 'No experiment was run, since no check gives a result for each test.';
const RED = 'No experiment was run, since the tests do not pass.';

export async function resultsFor(
  deps: ProveDeps,
  input: BaselineInput & { candidate: Checkpoint },
): Promise<SavedResults> {
  const { tree } = input.candidate;
  const saved = () => savedResults(deps, tree);
  // Another host may have run the checks.
  if (!saved()) await verificationFor(deps, { ...input, mustPass: [], redLastRound: [] });
  return saved() ?? { tree, setup: [], checks: [] };
}

export async function subjectOf(
  deps: ProveDeps,
  candidate: Checkpoint,
  changes: FileChange[],
  checks: CheckResults[],
) {
  const { repo, spec } = deps;
  const tested = checks.filter(hasTests);
  const ids = tested.flatMap(({ before, after }) => [...(before ?? []), ...(after ?? [])]);
  const trees = { base: spec.base.tree, candidate: candidate.tree };
  const support = [
    // A source file can be the place of a doctest.
    ...ids.flatMap(({ id }) => {
      const { file, language, title } = testNameOf(id);
      return file && (language === 'javascript' || /^test[^.]*$/.test(title)) ? file : [];
    }),
    ...tested.flatMap(({ check }) => check.pinned?.files ?? []),
    ...(tested.length > 0 ? await unusualSupport(repo.git, trees, changes) : []),
  ];
  const shipped = await unusualSource(repo.git, trees, changes);
  const ends = { base: spec.base, candidate };
  return new Subject(repo.git, ends, changes, new Set(support), new Set(shipped));
}

async function experimentsOn(
  deps: ProveDeps,
  input: ProveInput,
  subject: Subject,
  saved: SavedResults,
): Promise<Findings> {
  const tested = saved.checks.filter(hasTests);
  const isRed = input.failed.some(
    (name) => name === 'setup' || tested.some(({ check }) => check.name === name),
  );
  if (isRed || tested.length === 0) return { ...emptyProof(), untried: [isRed ? RED : NO_RESULTS] };

  const results = resultsOf(saved.checks);
  const runTests = testRunner(deps, saved, input.candidate);
  const trials = new Trials(runTests, results.checkMs, deps.spec.proof?.timeMs ?? 0);
  const { tester, plan } = input;
  const proof = await runExperiments({
    subject,
    results,
    trials,
    plan,
    hasSetup: saved.setup.length > 0,
    tester:
      tester && 'tests' in tester
        ? () => runTesterTests(deps.repo, subject, results, trials, tester.tests)
        : undefined,
  });
  if (tester && 'failure' in tester) {
    proof.untried.push(`The tester wrote no tests. ${tester.failure}`);
  }
  return { ...proof, durationMs: trials.spentMs, checkMs: results.checkMs };
}

export async function prove(deps: ProveDeps, input: ProveInput): Promise<ProofVerdict> {
  const { candidate } = input;
  const changes = await readChange(deps.repo, deps.spec.base.tree, candidate.tree);
  const saved = await resultsFor(deps, input);
  const subject = await subjectOf(deps, candidate, changes, saved.checks);
  const seen = await diffDoubts(deps, subject, {
    checks: [...new Set([...input.project.checks, ...saved.checks.map(({ check }) => check)])],
    haveResults: saved.checks.some(hasTests),
    hasOwnHistory: input.plan === null,
  });
  const { joined, ...proof } = await experimentsOn(deps, input, subject, saved);
  const tooLarge = changes
    .filter(({ path, unread, deleted }) => unread && !deleted && !MEDIA.test(path))
    .map(({ path }) => path);
  if (tooLarge.length > 0) {
    proof.untried.push(`Too large to read, even for secrets: ${someOf(tooLarge)}.`);
  }
  const doubts = [...seen, ...proof.doubts];
  const ref = runRef(deps.spec.id, 'joined');
  return {
    ...boundedProof(deps.redacted({ ...proof, doubts })),
    tree: candidate.tree,
    withTesterTests: joined
      ? await deps.repo.checkpoint(ref, joined, candidate.commit, "With the tester's tests")
      : undefined,
  };
}
