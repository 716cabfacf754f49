import { expect, test } from '@jest/globals';
import { lastToFinish, runsOnBranch } from '../../src/domain/follow-up/follows.js';
import {
  mayBeUnverified,
  misfitIn,
  unaccepted,
  whyUnverified,
} from '../../src/domain/landing/entry.js';
import { type CheckVerdict, verificationFrom } from '../../src/domain/verdicts/verification.js';

test.each([
  // goal, accepted, verified, doubts: what is left to accept, and whether the rebase may be unverified
  ['land', undefined, true, [], null, false],
  ['land', undefined, false, [], 'run is unverified.', false],
  ['land', undefined, true, ['a'], 'run has 1 doubt: a', false],
  ['land', [], false, [], null, true],
  ['land', ['a'], true, ['a'], null, true],
  ['land', ['a'], true, ['a', 'b'], 'run has 1 doubt: b', true],
  ['sync', undefined, true, ['a'], null, false],
  ['sync', undefined, false, [], null, true],
] as const)(
  '%s, accepting %j, verified %s, with doubts %j',
  (goal, accepted, verified, keys, left, may) => {
    const finished = { id: 'run', verified, doubts: keys.map((key) => ({ key, text: key })) };
    const terms = { goal, accepted: accepted && [...accepted], finished };
    expect([unaccepted(terms), mayBeUnverified(terms)]).toEqual([left, may]);
  },
);

const check = (outcome: CheckVerdict['outcome']): CheckVerdict => {
  return {
    name: 'test',
    command: 't',
    outcome,
    detail: 'so',
    exitCode: 0,
    output: '',
    failures: [],
  };
};

test.each([
  [[check('passed')], {}, undefined, null],
  [[], {}, undefined, 'no check was run'],
  [[check('unverified')], {}, undefined, 'test: so'],
  [[check('failed')], {}, 'test fails', null],
  [[check('passed')], { vanished: ['excused'] }, undefined, null],
  [[check('passed')], { vanished: ['excused', 'new'] }, 'tests no longer run: new', null],
  [[check('passed')], { dropped: ['red'] }, 'tests no longer run: red', null],
])('the verdict on a rebased tree, %#', (checks, lists, misfit, unverified) => {
  const verification = { ...verificationFrom('tree', checks), ...lists };
  expect(misfitIn(verification, ['excused'])?.why).toBe(misfit);
  expect(whyUnverified(verification)).toBe(unverified);
});

test("a branch's runs leave out ids that are forgotten, or another run's", async () => {
  const known = { a: {}, 'a-f1': 'used', 'a-f2': {}, 'a-f3': { first: 'a' } } as const;
  const found = await runsOnBranch<{ first?: string }>('a', async (id) => known[id as 'a']);
  expect(found).toEqual({ runs: [{}, { first: 'a' }], nextId: 'a-f4' });
});

test('a follow-up that was resumed after a later one is the last', () => {
  const run = (id: string, state: string, hour: number) => ({
    id,
    state,
    endedAt: `2026-01-01T0${hour}:00:00Z`,
  });
  const runs = [
    run('a', 'done', 1),
    run('f1', 'done', 3),
    run('f2', 'done', 2),
    run('f3', 'cancelled', 4),
  ];
  expect(lastToFinish(runs)!.id).toBe('f1');
});
