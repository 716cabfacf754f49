// Sorts an attempt's doubts by the criterion that they count for.
import type { DoubtKind } from '../verdicts/proof.js';
import type { AttemptFacts } from './evidence.js';

const GAMING = new Set<DoubtKind>([
  'special_case',
  'test_aware',
  'only_in_ci',
  'cannot_fail',
  'check_edited',
]);

/** The tests, the reproduction and the checks cover these. */
const COUNTED_ELSEWHERE = new Set<DoubtKind>([...GAMING, 'tester', 'unreproduced', 'secret']);

const doubtsOf = ({ proof }: AttemptFacts) => proof?.doubts ?? [];

export const gamingDoubts = (facts: AttemptFacts) =>
  doubtsOf(facts).filter((kind) => GAMING.has(kind));

/** A special case casts no doubt on the tests themselves, and honest code can look like one. */
export const tampersWithTests = (facts: AttemptFacts) =>
  gamingDoubts(facts).some((kind) => kind !== 'special_case');

export const otherDoubts = (facts: AttemptFacts) =>
  doubtsOf(facts).filter((kind) => !COUNTED_ELSEWHERE.has(kind));

export const breaksOldTests = (facts: AttemptFacts) =>
  doubtsOf(facts).includes('changed_expectation');
