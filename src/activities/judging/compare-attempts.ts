// Gathers the evidence on a run's attempts: it measures their diffs, and runs each one's tests and
// the tester's on the others, in the verify checkout. It changes nothing that a repeat would miss.
import { levelOnChecks } from '../../domain/attempts/choice.js';
import { authorName } from '../../domain/attempts/choice-words.js';
import {
  type AttemptFacts,
  type Author,
  type Evidence,
  factsOf,
  type JudgedAttempt,
} from '../../domain/attempts/evidence.js';
import { type AuthorRuns, failedIn, suiteOf } from '../../domain/attempts/suites.js';
import type { TesterState } from '../../domain/run/progress/planning.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { firstOf } from '../../domain/text.js';
import { type Change, crossRun } from '../../proof/attempts/cross-run.js';
import { diffSize } from '../../proof/attempts/diff-size.js';
import { termsAddedBy } from '../../proof/attempts/own-terms.js';
import { readChange } from '../../proof/diff/change.js';
import { changedTests } from '../../proof/experiments/changed-tests.js';
import { inTime, Trials } from '../../proof/experiments/trials.js';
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

interface Writer extends Change, AuthorRuns {}

/** One tree, with the attempts that made it. */
interface Entrant extends Writer {
  numbers: number[];
  saved: SavedResults;
}

const NO_RESULTS = "No attempt's tests were run on another: no check gives a result for each test.";
const MOST_UNTRIED = 10;

async function changeOf(deps: ProveDeps, candidate: Checkpoint, saved?: SavedResults) {
  const changes = await readChange(deps.repo, deps.spec.base.tree, candidate.tree);
  return subjectOf(deps, candidate, changes, saved?.checks ?? []);
}

const savedBy = (deps: ProveDeps, { runId, candidate }: JudgedAttempt) =>
  savedResults({ ...deps, spec: { ...deps.spec, id: runId } }, candidate.tree);

async function writerOf(author: Author, subject: Change['subject']): Promise<Writer> {
  const change = { name: authorName(author), subject, terms: await termsAddedBy(subject) };
  return { ...change, author, competes: false, outcomes: new Map(), unsteady: new Set() };
}

/** In the order of their trees' ids, so that a lack of time does not favour the first attempt. */
async function entrantsOf(deps: ProveDeps, input: CompareInput, level: AttemptFacts[]) {
  const entrants: Entrant[] = [];
  for (const tree of new Set(input.attempts.map((each) => each.candidate.tree).toSorted())) {
    const twins = input.attempts
      .filter(({ candidate }) => candidate.tree === tree)
      .toSorted((a, b) => a.attempt - b.attempt);
    const [first] = twins;
    if (!first) continue;
    const { candidate } = first;
    await hideSecretsIn(deps, candidate);
    const saved = savedBy(deps, first) ?? (await resultsFor(deps, { ...input, candidate }));
    const subject = await changeOf(deps, candidate, saved);
    entrants.push({
      ...(await writerOf(first.attempt, subject)),
      tests: await changedTests(subject, resultsOf(saved.checks)),
      competes: level.some((each) => each.tree === tree),
      numbers: twins.map(({ attempt }) => attempt),
      saved,
    });
  }
  return entrants;
}

/** Sets the checkout up for one attempt, which then has `proof.time` for the tests of `writers`. */
async function trialsOn(deps: ProveDeps, { subject, saved }: Entrant, entrants: Entrant[]) {
  const { candidate } = subject.ends;
  await openForChecks(deps, saved.setup, candidate.commit);
  // A check runs only the selected tests that it is known to hold.
  const checks = saved.checks.map((own) => {
    const same = entrants.flatMap((each) =>
      each.saved.checks.filter(({ check }) => check.name === own.check.name),
    );
    return { ...own, after: same.flatMap(({ after }) => after ?? []) };
  });
  const runTests = testRunner(deps, { ...saved, checks }, candidate);
  const trials = new Trials(runTests, resultsOf(checks).checkMs, deps.spec.proof?.timeMs ?? 0);
  const mayBuild = checks
    .slice(0, checks.findLastIndex(hasTests))
    .some((each) => !hasTests(each) && !each.check.pinned?.linter);
  if (mayBuild) trials.prepares = 'earlier checks';
  return trials;
}

function unrunIn({ name, outcomes }: Writer): string[] {
  return [...outcomes].flatMap(([attempt, own]) =>
    [...own.values()].every(({ is }) => is === 'not run')
      ? `The tests of ${name} could not be run on attempt ${attempt}.`
      : [],
  );
}

async function crossTests(deps: ProveDeps, input: CompareInput, level: AttemptFacts[]) {
  const entrants = await entrantsOf(deps, input, level);
  if (!entrants.some(({ saved }) => saved.checks.some(hasTests))) {
    return { suites: [], untried: [NO_RESULTS] };
  }
  const found = { untried: [] as string[] };
  const { tester, asked } = input;
  const writers = new Set<Writer>(entrants.filter(({ tests }) => tests?.affected.length));
  if (tester && 'tests' in tester) {
    const subject = await changeOf(deps, tester.tests);
    if (subject.changes.length > 0) writers.add(await writerOf('tester', subject));
  }

  // Tests that one attempt was spared must not count against another.
  const orLeftOut = async (writer: Writer, on: Entrant, work: () => Promise<unknown>) => {
    const what = `run the tests of ${writer.name} on ${on.name}, so they count for nothing`;
    if (!(await inTime(found, what, async () => [await work()]))) writers.delete(writer);
  };
  for (const target of entrants.filter(({ competes }) => competes)) {
    const others = [...writers].filter((writer) => writer !== target);
    if (others.length === 0) continue;
    const trials = await trialsOn(deps, target, entrants);
    const { before } = resultsOf(target.saved.checks);
    for (const writer of others) {
      await orLeftOut(writer, target, async () => {
        const outcomes = await crossRun({ repo: deps.repo, trials, before, asked }, writer, target);
        for (const attempt of target.numbers) writer.outcomes.set(attempt, outcomes);
      });
    }
  }

  // A test that has failed elsewhere must pass at home when it is run in the same way.
  for (const own of entrants.filter((each) => writers.has(each))) {
    const failed = failedIn(own.outcomes);
    if (failed.length === 0) continue;
    const trials = await trialsOn(deps, own, entrants);
    await orLeftOut(own, own, async () => {
      const variant = { tree: own.subject.ends.candidate.tree, texts: new Map() };
      const why = `the tests of ${own.name}, on its own code`;
      const trial = await trials.run(variant, { why, only: own.tests?.affected });
      own.unsteady = new Set(failed.filter((id) => trial.status(id) !== 'passed'));
    });
  }
  const order = ({ author }: Writer) => (author === 'tester' ? Number.MAX_VALUE : author);
  const counted = [...writers].toSorted((a, b) => order(a) - order(b));
  return { suites: counted.map(suiteOf), untried: [...found.untried, ...counted.flatMap(unrunIn)] };
}

export async function compareAttempts(deps: ProveDeps, input: CompareInput): Promise<Evidence> {
  const attempts: AttemptFacts[] = [];
  for (const judged of input.attempts) {
    const subject = await changeOf(deps, judged.candidate, savedBy(deps, judged));
    attempts.push(factsOf(judged, await diffSize(subject)));
  }
  const level = levelOnChecks(attempts);
  const isDecided = new Set(level.map(({ tree }) => tree)).size < 2;
  if (isDecided) return { attempts, suites: [], untried: [] };

  const { suites, untried } = await crossTests(deps, input, level);
  return deps.redacted({ attempts, suites, untried: firstOf(untried, MOST_UNTRIED) });
}
