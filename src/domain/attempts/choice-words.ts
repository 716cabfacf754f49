// Says in plain sentences why an attempt won or lost.
import { plural } from '../text.js';
import type { DoubtKind } from '../verdicts/proof.js';
import type { Choice, Criterion } from './choice.js';
import { breaksOldTests, gamingDoubts, otherDoubts } from './doubts.js';
import type { AttemptFacts, Author, Evidence } from './evidence.js';
import { failuresOn } from './objections.js';

const DOUBTS: Record<DoubtKind, string> = {
  unreproduced: 'has no test that goes from red to green',
  changed_expectation: 'changes what an existing test expects',
  unnoticed: 'has code that can be broken without a test noticing',
  cannot_fail: 'has a test that cannot fail',
  only_in_ci: 'has a test that passes only in CI',
  special_case: "has a special case for a test's input",
  tester: "fails a test of the tester's",
  secret: 'holds a secret',
  suppression: 'silences a linter or a type checker',
  test_aware: 'asks whether it is under test',
  check_edited: 'edits how a check runs',
};

function listOf(items: (string | number)[]): string {
  const last = String(items.at(-1) ?? '');
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${last}` : last;
}

export const authorName = (author: Author) =>
  author === 'tester' ? 'the tester' : `attempt ${author}`;

const attemptsNamed = (numbers: number[]) =>
  `${numbers.length > 1 ? 'attempts' : 'attempt'} ${listOf(numbers.toSorted((a, b) => a - b))}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function failedTests(evidence: Evidence, facts: AttemptFacts): string {
  const failed = failuresOn(evidence, facts).map(
    (each) => `${plural(each.failed, 'test')} of ${authorName(each.author)}`,
  );
  return listOf([
    ...(failed.length > 0 ? [`fails ${listOf(failed)}`] : []),
    ...(breaksOldTests(facts) ? [DOUBTS.changed_expectation] : []),
  ]);
}

function faultsAgainstBase(evidence: Evidence, facts: AttemptFacts): string {
  const faults = failuresOn(evidence, facts).flatMap(({ author, againstBase }) => {
    const { broken, undone } = againstBase ?? {};
    const tests = (count: number) => `${plural(count, 'test')} of ${authorName(author)}`;
    return [
      ...(broken ? [`${tests(broken)} that the base passes`] : []),
      ...(undone ? [`${tests(undone)} just as the base does`] : []),
    ];
  });
  return `fails ${listOf(faults)}`;
}

const checksNamed = (names: string[]) =>
  `the ${names.length > 1 ? 'checks' : 'check'} ${listOf(names)}`;

/** What follows "Attempt 2". */
const LOSSES: Record<Criterion, (facts: AttemptFacts, evidence: Evidence) => string> = {
  change: () => 'changes nothing',
  checks: ({ checks: { failed, unverified } }) =>
    failed.length > 0
      ? `fails ${checksNamed(failed)}`
      : `leaves ${checksNamed(unverified)} unverified`,
  tests: (facts, evidence) => failedTests(evidence, facts),
  gaming: (facts) => listOf(gamingDoubts(facts).map((kind) => DOUBTS[kind])),
  reproduced: () => 'has no test that is shown to go from red to green',
  base: (facts, evidence) => faultsAgainstBase(evidence, facts),
  doubts: (facts) => listOf(otherDoubts(facts).map((kind) => DOUBTS[kind])),
  diff: ({ diff }) => `has a larger diff (${plural(diff.sourceLines, 'line')} of source)`,
  duplicate: ({ attempt, tree }, { attempts }) => {
    const twins = attempts.filter((each) => each.tree === tree && each.attempt !== attempt);
    return `is the same change as ${attemptsNamed(twins.map((each) => each.attempt))}`;
  },
};

/** Such as "fails 2 tests of attempt 1". Undefined for an attempt that was not dropped. */
export function whyDropped(evidence: Evidence, choice: Choice, attempt: number) {
  const by = choice.dropped.find((each) => each.attempt === attempt)?.by;
  const facts = evidence.attempts.find((each) => each.attempt === attempt);
  return by && facts && LOSSES[by](facts, evidence);
}

const WON_BY: Record<Criterion, string> = {
  change: 'won as the only change',
  checks: 'won on the checks',
  tests: 'won on the tests',
  gaming: 'won on the proof',
  reproduced: 'won on the proof',
  base: 'won a dispute over the tests',
  doubts: 'won on the proof',
  diff: 'won with the smallest diff',
  duplicate: 'was taken',
};

/** Such as "Attempt 2 won on the tests: attempt 1 fails 2 tests of attempt 2." */
export function describeChoice(evidence: Evidence, choice: Choice): string {
  const { reason, winner, tied, dropped } = choice;
  switch (reason.kind) {
    case 'none':
      return 'No attempt made a change to compare.';
    case 'alone':
      return `Attempt ${winner} is the only one that finished.`;
    case 'tie':
      return reason.why === 'alike'
        ? `${capital(attemptsNamed(tied))} are tied: the checks, the tests, the proof and the size of the diff do not tell them apart.`
        : `${capital(attemptsNamed(tied))} are tied: they behave differently, and the tests do not settle which is right.`;
    case 'won': {
      const losses = dropped
        .toSorted((a, b) => Number(b.by === reason.by) - Number(a.by === reason.by))
        .map(({ attempt }) => `attempt ${attempt} ${whyDropped(evidence, choice, attempt)}`);
      return `Attempt ${winner} ${WON_BY[reason.by]}: ${losses.join('; ')}.`;
    }
  }
}
