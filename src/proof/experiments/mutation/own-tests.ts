// The tests that are to show a change, and which of their failures count as noticing a mutant.
import { testNameOf } from '../../../checks/test-names.js';
import type { Reproduction } from '../reproduction.js';
import type { Results } from '../trials.js';

export interface OwnTests {
  ids: string[];
  /** They went from red to green. Otherwise they are just new. */
  reproduce: boolean;
  /** They are red on the base only for want of a new name, which shows nothing of the old code. */
  onlyMissNames: boolean;
  counts(message: string): boolean;
}

const ASSERTION =
  /AssertionError|ERR_ASSERTION|^E +(assert|Failed)|expect\(|[Aa]ssertion|[Ss]napshot|^ *Expected|_test\.go:\d+: |did not panic/m;
/**
 * Go's examples, supertest, Testing Library, and Rust's `assert!` with a message. The code under
 * test could say the same, so these never help a change to `proved`.
 */
const LIKELY_ASSERTION =
  /^want:$|expected \d{3} "|Unable to find |panicked at (?![^]*(attempt to |out of (bounds|range)))/m;

/** A test that only calls a new name is red without it whatever it asserts, so a crash does not count. */
export function reproducingTests({ red, absent, onlyMissNames }: Reproduction): OwnTests {
  return {
    ids: [...red, ...absent],
    reproduce: true,
    onlyMissNames,
    counts: (message) => !onlyMissNames || ASSERTION.test(message),
  };
}

/** Those of `green` that pass on the base's code too, and are not just moved or regrouped. */
export function addedTests(green: string[], found: Reproduction, results: Results): OwnTests {
  const { before, after } = results;
  const titleOf = (id: string) => testNameOf(id).title;
  const moved = new Set([...before.keys()].filter((id) => !after.has(id)).map(titleOf));
  return {
    ids: green.filter(
      (id) => !before.has(id) && !moved.has(titleOf(id)) && found.onBase?.status(id) === 'passed',
    ),
    reproduce: false,
    onlyMissNames: false,
    counts: (message) => ASSERTION.test(message) || LIKELY_ASSERTION.test(message),
  };
}
