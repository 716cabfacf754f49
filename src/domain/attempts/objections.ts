// Weighs the tests that attempts fail. An author objects to each attempt that fails a test of its
// own, and counts once, however many tests it wrote.
import { breaksOldTests, gamingDoubts, tampersWithTests } from './doubts.js';
import {
  type AttemptFacts,
  type CrossResult,
  type Evidence,
  resultsOn,
  type Suite,
} from './evidence.js';

const games = (facts: AttemptFacts) => gamingDoubts(facts).length > 0;
const fails = ({ failed }: CrossResult) => failed > 0;
const mayFail = (result: CrossResult) => fails(result) || Boolean(result.uncounted['not run']);

/** The tests of an attempt that tampers with them are not believed. */
export function believed({ attempts, suites }: Evidence): Suite[] {
  const suspects = new Set(attempts.filter(tampersWithTests).map(({ attempt }) => attempt));
  if (suspects.size === attempts.length) return suites;
  return suites.filter(({ author }) => author === 'tester' || !suspects.has(author));
}

const believedOn = (evidence: Evidence, { attempt }: AttemptFacts) =>
  resultsOn({ suites: believed(evidence) }, attempt);

export const failuresOn = (evidence: Evidence, facts: AttemptFacts) =>
  believedOn(evidence, facts).filter(fails);

/** The same for attempts that fail the same tests. */
export function behaviourOf(evidence: Evidence, facts: AttemptFacts): string {
  const failed = believedOn(evidence, facts)
    .filter(mayFail)
    .map(({ author, failed: count, uncounted, failures }) =>
      JSON.stringify([author, count, uncounted['not run'], failures.map(({ test }) => test)]),
    );
  return [...failed.toSorted(), breaksOldTests(facts)].join();
}

const those = ({ results }: Suite, rivals: AttemptFacts[], test: typeof fails) =>
  rivals.filter(({ attempt }) => results.some((each) => each.attempt === attempt && test(each)));

/**
 * One attempt's word against that of all the others, which are two or more and agree. It has either
 * seen what they missed, or written a test for its own mistake, and no run can tell which.
 */
function isOutvoted(evidence: Evidence, suite: Suite, rivals: AttemptFacts[]): boolean {
  const own = evidence.attempts.find(({ attempt }) => attempt === suite.author);
  const others = rivals.filter((each) => !games(each) && each.tree !== own?.tree);
  return (
    own !== undefined &&
    new Set(others.map(({ tree }) => tree)).size > 1 &&
    those(suite, others, fails).length === others.length &&
    new Set(others.map((each) => behaviourOf(evidence, each))).size === 1
  );
}

export const firmSuites = (evidence: Evidence, rivals: AttemptFacts[]) =>
  believed(evidence).filter((suite) => !isOutvoted(evidence, suite, rivals));

/** Attempts whose tests fail the same rivals count once together: one model repeats its mistakes. */
function sidesOf(suites: Suite[], rivals: AttemptFacts[], test: typeof fails): AttemptFacts[][] {
  const sides = new Map<string, AttemptFacts[]>();
  for (const suite of suites) {
    const failing = those(suite, rivals, test);
    const key = suite.author === 'tester' ? 'tester' : failing.map((each) => each.attempt).join();
    sides.set(key, failing);
  }
  return [...sides.values()];
}

/** Drops an attempt that surely has more objections than another can have. */
export function bestOnTests(evidence: Evidence, rivals: AttemptFacts[]): AttemptFacts[] {
  const suites = believed(evidence);
  const firm = firmSuites(evidence, rivals);
  // The base objects too, once an attempt shows that the task can be done without breaking its tests.
  const baseObjects = rivals.some(
    (each) => each.proof?.reproduced && !breaksOldTests(each) && !games(each),
  );
  const count = (sides: AttemptFacts[][], facts: AttemptFacts) =>
    sides.filter((side) => side.includes(facts)).length +
    Number(baseObjects && breaksOldTests(facts));

  const [sure, possible] = [sidesOf(firm, rivals, fails), sidesOf(suites, rivals, mayFail)];
  const most = (facts: AttemptFacts) => Math.max(count(sure, facts), count(possible, facts));
  const limit = Math.min(...rivals.map(most));
  return rivals.filter((facts) => count(sure, facts) <= limit);
}
