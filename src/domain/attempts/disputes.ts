// Where two attempts fail each other's tests, the base is a third witness.
import { breaksOldTests } from './doubts.js';
import { type AttemptFacts, type CrossResult, type Evidence, resultsOn } from './evidence.js';
import { believed, firmSuites } from './objections.js';

/** Every test that it may fail is a rival's, on a case that both have changed. */
function isOnlyDisputed(evidence: Evidence, facts: AttemptFacts): boolean {
  return (
    !breaksOldTests(facts) &&
    resultsOn({ suites: believed(evidence) }, facts.attempt).every(
      ({ failed, againstBase, uncounted }) =>
        failed === (againstBase?.disputed ?? 0) && !uncounted['not run'],
    )
  );
}

/**
 * A case that one attempt left undone may be one that nobody asked for, so it counts only if the
 * other needed no more code. And failures look alike if their messages show no value, so one of the
 * author's must have differed from the base's.
 */
function showsFault({ againstBase: kinds }: CrossResult, authorIsLarger: boolean): boolean {
  return Boolean(kinds?.broken || (kinds?.undone && kinds.disputed && !authorIsLarger));
}

/** Drops an attempt that broke a case or left one undone, for a rival that is only disputed. */
export function bestAgainstBase(
  evidence: Evidence,
  rivals: AttemptFacts[],
  isLarger: (one: AttemptFacts, other: AttemptFacts) => boolean,
): AttemptFacts[] {
  const suites = firmSuites(evidence, rivals);
  const authors = rivals.filter((each) => isOnlyDisputed(evidence, each));
  return rivals.filter((facts) =>
    resultsOn({ suites }, facts.attempt).every((result) => {
      const author = authors.find(({ attempt }) => attempt === result.author);
      return !author || !showsFault(result, isLarger(author, facts));
    }),
  );
}
