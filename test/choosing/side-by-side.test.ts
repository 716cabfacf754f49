import { expect, test } from '@jest/globals';
import { sideBySideView } from '../../src/cli/views/side-by-side.js';
import { choose } from '../../src/domain/attempts/choice.js';
import { sideBySide } from '../../src/domain/attempts/side-by-side.js';
import type { AttemptsStatus, AttemptStatus } from '../../src/domain/attempts/status.js';
import { type Brief, evidenceOf, type Runs } from './evidence.js';

const finished = (number: number, model: string): AttemptStatus => ({
  number,
  id: `fee.attempt-${number}`,
  agent: 'claude',
  model,
  state: 'finished',
  error: null,
  usage: { costUsd: number / 4, inputTokens: 10, outputTokens: 5 },
  result: {
    checkpoint: { commit: 'c', tree: `tree ${number}` },
    stat: { files: 2, insertions: 15 * number, deletions: 1 },
    summary: 'Done.',
    checks: [{ name: 'test', outcome: 'passed', detail: '' }],
    proof: { grade: 'proved', reproduced: 1, doubts: 0, mutants: { tried: 4, survived: 1 } },
  },
});

const attempts: AttemptsStatus = {
  all: [
    finished(1, 'small'),
    finished(2, 'large'),
    { ...finished(3, 'large'), state: 'failed', error: 'The agent exited.', result: null },
  ],
  winner: { number: 2, by: 'evidence', why: 'Attempt 2 won on the tests.' },
};

function compared(briefs: Brief[], runs: Runs) {
  const evidence = { ...evidenceOf(briefs, runs), untried: ['There was no time for more.'] };
  return sideBySide(attempts, { evidence, choice: choose(evidence) });
}

const decided = compared([{}, { lines: 20 }], { 1: { 2: 'names' }, 2: { 1: 2 } });

test('show has a column for each attempt, why the winner won, and how to read each diff', () => {
  expect(sideBySideView(decided, 100)).toBe(`Attempts

Attempt 2 won on the tests.

                 Attempt 1             Attempt 2             Attempt 3
  Agent          claude, small         claude, large         claude, large
  State          finished              chosen                failed
  Checks         passed                passed                -
  Others' tests  2 of 4 failed         2 passed              -
  Proof          proved                proved                -
  Diff           +15 -1, 10 in source  +30 -1, 20 in source  -
  Cost           $0.25                 $0.50                 $0.75

Attempt 1
  - Fails "rounds up" of attempt 2: 2 is not 3
  - Fails 1 more of attempt 2.

Attempt 2
  - Tests of attempt 1 left out for want of their own attempt's names: 1.

Attempt 3
  - The agent exited.

Not tried
  - There was no time for more.

  Diff of 1  quintet diff fee.attempt-1
  Diff of 2  quintet diff fee.attempt-2`);
});

test('columns that do not fit the terminal go into a further table', () => {
  const heads = sideBySideView(decided, 60).match(/^ +Attempt.*/gm);
  expect(heads?.map((line) => line.match(/\d/g))).toEqual([['1', '2'], ['3']]);
});

test('before the comparison there is no reason, and no result of the tests of others', () => {
  const { why, columns } = sideBySide({ ...attempts, winner: null });
  expect(why).toBeNull();
  expect(columns.map(({ cells }) => cells.othersTests.text)).toEqual(['-', '-', '-']);
});

test('tests that gave no result are not shown as passed', () => {
  const { columns } = compared([{}, {}], { 1: { 2: 'not run' } });
  expect(columns[1]?.cells.othersTests).toEqual({ text: '1 of 3 not run', tone: 'warn' });
});

test('tests that are not believed are not shown as failures', () => {
  const { columns } = compared([{ doubts: ['check_edited'] }, {}], { 1: { 2: 4 } });
  expect(columns[1]).toMatchObject({
    remarks: [],
    cells: { othersTests: { text: 'none counted' } },
  });
  expect(columns[0]?.remarks.at(-1)).toContain('count against no other');
});
