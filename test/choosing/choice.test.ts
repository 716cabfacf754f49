import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { describeChoice } from '../../src/domain/attempts/choice-words.js';
import { choose } from '../../src/domain/attempts/choice.js';
import type { Evidence } from '../../src/domain/attempts/evidence.js';
import '../support/seed.js';
import { type Brief, evidenceOf, type Runs } from './evidence.js';

const small = { lines: 2 };
const special: Brief = { lines: 1, doubts: ['special_case'] };
const rewrites: Brief = { lines: 2, doubts: ['changed_expectation'] };
const disputed = { disputed: 1 };
const undone = { disputed: 1, undone: 1 };
const broken = { broken: 1 };

test.each<[string, Brief[], Runs, string]>([
  ['no attempt', [], {}, 'No attempt made a change to compare.'],
  ['one attempt', [{ failed: ['test'] }], {}, 'Attempt 1 is the only one that finished.'],
  [
    'a red change beats no change',
    [{ files: 0, lines: 0 }, { failed: ['lint'] }],
    {},
    'Attempt 2 won as the only change: attempt 1 changes nothing.',
  ],
  [
    'checks come before tests',
    [{ failed: ['lint'] }, {}, { unverified: ['test'] }],
    { 1: { 2: 3 } },
    'Attempt 2 won on the checks: attempt 3 leaves the check test unverified; attempt 1 fails the check lint.',
  ],
  [
    'tests come before the proof and the diff',
    [small, { doubts: ['unnoticed'] }],
    { 2: { 1: 2 } },
    'Attempt 2 won on the tests: attempt 1 fails 2 tests of attempt 2.',
  ],
  [
    'the proof comes before the diff',
    [special, {}, { ...small, reproduced: 0 }],
    {},
    "Attempt 2 won on the proof: attempt 3 has no test that is shown to go from red to green; attempt 1 has a special case for a test's input.",
  ],
  [
    'a test that needs its own names counts for nothing',
    [{}, small],
    { 1: { 2: 'names' } },
    'Attempt 2 won with the smallest diff: attempt 1 has a larger diff (10 lines of source).',
  ],
  [
    'the tester settles a disagreement',
    [small, {}],
    { 1: { 2: 9 }, 2: { 1: 1 }, tester: { 1: 1 } },
    'Attempt 2 won on the tests: attempt 1 fails 1 test of attempt 2 and 1 test of the tester.',
  ],
  [
    'the tests of an attempt that edits how they run are not believed',
    [{ ...small, doubts: ['check_edited'] }, {}],
    { 1: { 2: 5 } },
    'Attempt 2 won on the proof: attempt 1 edits how a check runs.',
  ],
  [
    'code that only looks like a special case can still win on the tests',
    [{ doubts: ['special_case'] }, small],
    { 1: { 2: 1 } },
    'Attempt 1 won on the tests: attempt 2 fails 1 test of attempt 1.',
  ],
  [
    "the base's tests count",
    [rewrites, {}],
    {},
    'Attempt 2 won on the tests: attempt 1 changes what an existing test expects.',
  ],
  [
    "the base's tests do not count where nobody did the task without breaking them",
    [
      { ...rewrites, lines: 10 },
      { ...small, reproduced: 0 },
    ],
    {},
    'Attempt 1 won on the proof: attempt 2 has no test that is shown to go from red to green.',
  ],
  [
    'a case that was left undone outweighs a dispute',
    [{}, {}],
    { 1: { 2: { disputed: 40 } }, 2: { 1: undone } },
    'Attempt 2 won a dispute over the tests: attempt 1 fails 1 test of attempt 2 just as the base does.',
  ],
  [
    'a case that was broken outweighs a dispute, and a smaller diff',
    [small, {}],
    { 1: { 2: disputed }, 2: { 1: broken } },
    'Attempt 2 won a dispute over the tests: attempt 1 fails 1 test of attempt 2 that the base passes.',
  ],
  [
    'a special case gains nothing from the base',
    [special, {}],
    { 1: { 2: undone }, 2: { 1: disputed } },
    "Attempt 2 won on the proof: attempt 1 has a special case for a test's input.",
  ],
  [
    'the same files twice',
    [{ tree: 'a' }, { tree: 'a' }],
    {},
    'Attempt 1 was taken: attempt 2 is the same change as attempt 1.',
  ],
])('%s', (_name, briefs, runs, words) => {
  const evidence = evidenceOf(briefs, runs);
  expect(describeChoice(evidence, choose(evidence))).toBe(words);
});

test.each<[string, Brief[], Runs, number[], string]>([
  ['diffs within a tenth', [{ lines: 20 }, { lines: 21 }, { lines: 30 }], {}, [1, 2], 'alike'],
  ['forty tests against one', [small, {}], { 1: { 2: 40 }, 2: { 1: 1 } }, [1, 2], 'disagree'],
  [
    'a dispute and nothing else',
    [small, {}],
    { 1: { 2: disputed }, 2: { 1: disputed } },
    [1, 2],
    'disagree',
  ],
  [
    'more code, for a case that may be unasked',
    [{}, small],
    { 1: { 2: undone }, 2: { 1: disputed } },
    [1, 2],
    'disagree',
  ],
  [
    'a fix that is too broad, against a test that shows it',
    [small, {}],
    { 1: { 2: undone }, 2: { 1: broken } },
    [1, 2],
    'disagree',
  ],
  [
    "a test for the base's fault, against one for its fix",
    [small, {}],
    { 1: { 2: broken }, 2: { 1: { undone: 1 } } },
    [1, 2],
    'disagree',
  ],
  [
    'messages that may show no value',
    [small, {}],
    { 1: { 2: { undone: 2 } }, 2: { 1: disputed } },
    [1, 2],
    'disagree',
  ],
  [
    'a failure that the base gave no result for',
    [small, {}],
    { 1: { 2: undone }, 2: { 1: 1 } },
    [1, 2],
    'disagree',
  ],
  [
    'a case that two others left undone alike',
    [small, {}, { lines: 20 }],
    { 1: { 2: undone, 3: undone }, 2: { 1: disputed }, 3: { 1: disputed } },
    [1, 2],
    'disagree',
  ],
  [
    'two that share a mistake against one',
    [small, { lines: 4 }, {}],
    { 1: { 3: 1 }, 2: { 3: 1 }, 3: { 1: 1, 2: 1 } },
    [1, 3],
    'disagree',
  ],
  [
    'a test that all the others fail alike',
    [small, {}, { lines: 20 }],
    { 1: { 2: 1, 3: 1 } },
    [1, 2],
    'disagree',
  ],
  [
    "an attempt that stops another's tests",
    [small, {}],
    { 2: { 1: 'not run' } },
    [1, 2],
    'disagree',
  ],
  [
    "an attempt that stops another's tests, and fails it with its own",
    [small, {}],
    { 1: { 2: 1 }, 2: { 1: 'not run' } },
    [1, 2],
    'disagree',
  ],
])('a tie: %s', (_name, briefs, runs, tied, why) => {
  const choice = choose(evidenceOf(briefs, runs));
  expect(choice).toMatchObject({ winner: null, reason: { kind: 'tie', why } });
  expect(choice.tied.toSorted((a, b) => a - b)).toEqual(tied);
});

const briefs = fc.array(
  fc.record<Brief>(
    {
      lines: fc.integer({ min: 1, max: 14 }),
      failed: fc.constantFrom([], [], [], ['test']),
      doubts: fc.subarray(
        ['special_case', 'check_edited', 'changed_expectation', 'unnoticed'] as const,
        {
          maxLength: 1,
        },
      ),
      reproduced: fc.nat(2),
    },
    { requiredKeys: ['lines'] },
  ),
  { minLength: 1, maxLength: 5 },
);
const numbers = ['1', '2', '3', '4', '5'];
const outcomes = fc.dictionary(
  fc.constantFrom(...numbers),
  fc.constantFrom<unknown>(1, 1, 2, 'names', 'not run', disputed, disputed, undone, broken),
);

const evidences = fc
  .tuple(briefs, fc.dictionary(fc.constantFrom(...numbers, 'tester'), outcomes, { minKeys: 2 }))
  .map(([all, runs]) => {
    const written = Object.entries(runs).filter(([author]) => !(Number(author) > all.length));
    return evidenceOf(all, Object.fromEntries(written) as Runs);
  });

function renumbered({ attempts, suites }: Evidence, order: number[]): Evidence {
  const moved = <T extends { attempt: number }>(all: T[]) =>
    all
      .map((each) => ({ ...each, attempt: order[each.attempt - 1]! }))
      .toSorted((a, b) => a.attempt - b.attempt);
  const movedSuites = suites.map(({ author, tests, results }) => ({
    author: author === 'tester' ? author : order[author - 1]!,
    tests,
    results: moved(results),
  }));
  return {
    attempts: moved(attempts),
    suites: movedSuites.toSorted((a, b) => String(a.author).localeCompare(String(b.author))),
    untried: [],
  };
}

function byTree(evidence: Evidence) {
  const { ranking, tied, reason, dropped } = choose(evidence);
  const treeOf = (number: number) =>
    evidence.attempts.find((each) => each.attempt === number)!.tree;
  return [ranking.map(treeOf), tied.map(treeOf), reason, dropped.map(({ by }) => by)];
}

test('the order of the attempts changes nothing', () => {
  const orders = fc.shuffledSubarray([1, 2, 3, 4, 5], { minLength: 5 });
  const property = fc.property(evidences, orders, (evidence, order) => {
    expect(byTree(renumbered(evidence, order))).toEqual(byTree(evidence));
  });
  fc.assert(property, { numRuns: 1000 });
});

test('each attempt is ranked once, and there is a winner or a tie', () => {
  const property = fc.property(evidences, (evidence) => {
    const choice = choose(evidence);
    const all = evidence.attempts.map(({ attempt }) => attempt);
    expect(choice.ranking.toSorted((a, b) => a - b)).toEqual(all);
    expect(choice.winner).toBe(choice.tied.length > 1 ? null : choice.ranking[0]);
    expect(describeChoice(evidence, choice)).not.toMatch(/undefined|\d [;.]/);
  });
  fc.assert(property, { numRuns: 1000 });
});

test('an attempt gains nothing by writing each of its tests ten times', () => {
  const property = fc.property(evidences, (evidence) => {
    const suites = evidence.suites.map((suite) => {
      const results = suite.results.map((each) => {
        const kinds = Object.entries(each.againstBase ?? {});
        const againstBase = Object.fromEntries(kinds.map(([kind, count]) => [kind, count * 10]));
        return { ...each, failed: each.failed * 10, againstBase };
      });
      return suite.author === 1 ? { ...suite, results } : suite;
    });
    expect(choose({ ...evidence, suites }).ranking[0]).toBe(choose(evidence).ranking[0]);
  });
  fc.assert(property, { numRuns: 1000 });
});
