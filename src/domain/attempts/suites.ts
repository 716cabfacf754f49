// From the outcome of each test on each attempt to the bounded evidence that a run keeps.
import { clip, oneLine } from '../text.js';
import type { AgainstBase, Author, CrossResult, Suite, Uncounted } from './evidence.js';

export type Outcome =
  { is: 'passed' | Uncounted } | { is: 'failed'; message: string; againstBase?: AgainstBase };

/** By attempt, then by the test's id. */
export type Outcomes = Map<number, Map<string, Outcome>>;

const LISTED = { failures: 3, idChars: 200, messageChars: 200 };

export interface AuthorRuns {
  author: Author;
  outcomes: Outcomes;
  /** Whether the author is among the attempts that the checks have left. */
  competes: boolean;
  /** Tests that count against nobody, for a reason that lies with their author. */
  setAside: Map<string, Uncounted>;
}

/** The tests that some attempt has failed, or may have. */
export function heldAgainstOthers(outcomes: Outcomes): string[] {
  const all = [...outcomes.values()].flatMap((each) => [...each]);
  return [
    ...new Set(all.flatMap(([id, { is }]) => (is === 'failed' || is === 'not run' ? id : []))),
  ];
}

function addFailure(result: CrossResult, id: string, failure: Outcome & { is: 'failed' }): void {
  const { againstBase: kind, message } = failure;
  if (kind) {
    result.againstBase = { ...result.againstBase, [kind]: (result.againstBase?.[kind] ?? 0) + 1 };
  }
  if (result.failed++ >= LISTED.failures) return;
  result.failures.push({
    test: clip(id, LISTED.idChars),
    message: oneLine(message, LISTED.messageChars),
  });
}

export function suiteOf({ author, outcomes, competes, setAside }: AuthorRuns): Suite {
  const all = [...outcomes.values()];
  const ids = [...new Set(all.flatMap((each) => [...each.keys()]))].toSorted();
  // Otherwise an attempt that the test could not be run on would gain by it.
  const canPass = (id: string) => competes || all.some((each) => each.get(id)?.is === 'passed');

  const results = [...outcomes].map(([attempt, own]) => {
    const result: CrossResult = { attempt, passed: 0, failed: 0, uncounted: {}, failures: [] };
    const leaveOut = (why: Uncounted) => (result.uncounted[why] = (result.uncounted[why] ?? 0) + 1);
    for (const id of ids) {
      const outcome = own.get(id) ?? { is: 'not run' };
      const aside = setAside.get(id);
      if (outcome.is === 'passed') result.passed += 1;
      else if (aside) leaveOut(aside);
      else if (outcome.is !== 'failed') leaveOut(outcome.is);
      else if (!canPass(id)) leaveOut('fails on all');
      else addFailure(result, id, outcome);
    }
    return result;
  });
  return { author, tests: ids.length, results: results.toSorted((a, b) => a.attempt - b.attempt) };
}
