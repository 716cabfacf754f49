// Gathers the evidence on a run's attempts: it measures their diffs, and runs each one's tests and
// the tester's on the others, in the verify checkout. It changes nothing that a repeat would miss.
import { levelOnChecks } from '../../domain/attempts/choice.js';
import { breaksOldTests } from '../../domain/attempts/doubts.js';
import {
  type AttemptFacts,
  type Evidence,
  factsOf,
  type JudgedAttempt,
} from '../../domain/attempts/evidence.js';
import type { TesterState } from '../../domain/run/progress/planning.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { firstOf } from '../../domain/text.js';
import { crossTests, type Entrant } from '../../proof/attempts/cross-tests.js';
import { diffSize } from '../../proof/attempts/diff-size.js';
import { readChange } from '../../proof/diff/change.js';
import { Trials } from '../../proof/experiments/trials.js';
import type { BaselineInput } from './baseline.js';
import { type ProveDeps, resultsFor, subjectOf } from './prove.js';
import { openForChecks } from './running-checks.js';
import { testRunner } from './running-variants.js';
import { hideSecretsIn } from './secrets.js';
import { hasTests, resultsOf, type SavedResults, savedResults } from './test-results.js';

export interface CompareInput extends BaselineInput {
  attempts: JudgedAttempt[];
  tester?: TesterState['outcome'];
  /** The task's text and the plan's. */
  asked: string;
}

const NO_RESULTS = "No attempt's tests were run on another: no check gives a result for each test.";
const MOST_UNTRIED = 10;

async function changeOf(deps: ProveDeps, candidate: Checkpoint, saved?: SavedResults) {
  const changes = await readChange(deps.repo, deps.spec.base.tree, candidate.tree);
  return subjectOf(deps, candidate, changes, saved?.checks ?? []);
}

const savedBy = (deps: ProveDeps, { runId, candidate }: JudgedAttempt) =>
  savedResults({ ...deps, spec: { ...deps.spec, id: runId } }, candidate.tree);

async function trialsOn(
  deps: ProveDeps,
  candidate: Checkpoint,
  saved: SavedResults,
  all: SavedResults[],
) {
  await openForChecks(deps, saved.setup, candidate.commit);
  // A check runs only the selected tests that it is known to hold.
  const checks = saved.checks.map((own) => {
    const same = all.flatMap((each) =>
      each.checks.filter(({ check }) => check.name === own.check.name),
    );
    return { ...own, after: same.flatMap(({ after }) => after ?? []) };
  });
  const runTests = testRunner(deps, { ...saved, checks }, candidate);
  const mayBuild = checks
    .slice(0, checks.findLastIndex(hasTests))
    .some((each) => !hasTests(each) && !each.check.pinned?.linter);
  return () => {
    const trials = new Trials(runTests, resultsOf(checks).checkMs, deps.spec.proof?.timeMs ?? 0);
    if (mayBuild) trials.prepares = 'earlier checks';
    return trials;
  };
}

/** One for each tree, in the order of the trees' ids. None if no check gives results for tests. */
async function entrantsOf(deps: ProveDeps, input: CompareInput, facts: AttemptFacts[]) {
  const level = levelOnChecks(facts);
  const entrants: Entrant[] = [];
  const all: SavedResults[] = [];
  for (const tree of new Set(facts.map((each) => each.tree).toSorted())) {
    const [first, ...twins] = input.attempts
      .filter(({ candidate }) => candidate.tree === tree)
      .toSorted((a, b) => a.attempt - b.attempt);
    if (!first) continue;
    const { candidate } = first;
    await hideSecretsIn(deps, candidate);
    const saved = savedBy(deps, first) ?? (await resultsFor(deps, { ...input, candidate }));
    all.push(saved);
    entrants.push({
      numbers: [first.attempt, ...twins.map(({ attempt }) => attempt)],
      subject: await changeOf(deps, candidate, saved),
      results: resultsOf(saved.checks),
      competes: level.some((each) => each.tree === tree),
      breaksOldTests: facts.some((each) => each.tree === tree && breaksOldTests(each)),
      open: () => trialsOn(deps, candidate, saved, all),
    });
  }
  return all.some(({ checks }) => checks.some(hasTests)) ? entrants : [];
}

export async function compareAttempts(deps: ProveDeps, input: CompareInput): Promise<Evidence> {
  const attempts: AttemptFacts[] = [];
  for (const judged of input.attempts) {
    const subject = await changeOf(deps, judged.candidate, savedBy(deps, judged));
    attempts.push(factsOf(judged, await diffSize(subject)));
  }
  const isDecided = new Set(levelOnChecks(attempts).map(({ tree }) => tree)).size < 2;
  if (isDecided) return { attempts, suites: [], untried: [] };

  const entrants = await entrantsOf(deps, input, attempts);
  if (entrants.length === 0) return { attempts, suites: [], untried: [NO_RESULTS] };
  const { tester, asked } = input;
  const { suites, untried } = await crossTests({
    repo: deps.repo,
    entrants,
    tester: tester && 'tests' in tester ? await changeOf(deps, tester.tests) : undefined,
    asked,
  });
  return deps.redacted({ attempts, suites, untried: firstOf(untried, MOST_UNTRIED) });
}
