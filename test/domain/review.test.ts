import { expect, test } from '@jest/globals';
import { notesOf } from '../../src/domain/review/findings.js';
import { endsOf } from '../../src/domain/review/parts.js';
import { causeOfPlan } from '../../src/domain/review/events.js';
import type { RoundRecord } from '../../src/domain/run/records.js';
import { finding } from '../support/script.js';

test('a finding is open until a review leaves it out, and keeps its answer', () => {
  const fixes = [{ finding: 'F1', status: 'fixed', note: 'Done.' }];
  const rounds = [
    { round: 1, review: { findings: [finding('F1'), finding('F2')] } },
    { round: 2, implementation: { fixes }, review: { findings: [finding('F2')] } },
    { round: 3, implementation: { fixes: [] } },
  ] as RoundRecord[];
  expect(notesOf(rounds)).toMatchObject([
    { id: 'F1', open: false, round: 1, answer: fixes[0] },
    { id: 'F2', open: true, round: 2 },
  ]);
});

test.each([
  [{}, {}],
  [{ own: true }, { from: 'new tip' }],
  [{ round: 1 }, { from: 'tip', to: 'one' }],
  [{ round: 3 }, { from: 'one', to: 'edited' }],
  [{ round: 4 }, { from: 'merged', to: 'four' }],
])('the part %j lies between %j', (part, ends) => {
  const rounds = [
    { round: 1, tree: 'one' },
    { round: 2 },
    { round: 3, tree: 'three', review: { tree: 'edited' } },
    { round: 4, verification: { tree: 'four' } },
  ] as RoundRecord[];
  const starts = [
    { round: 1, tree: 'tip', branch: 'tip' },
    { round: 4, tree: 'merged', branch: 'new tip' },
  ];
  expect(endsOf({ rounds, starts }, part)).toEqual(ends);
});

test('each revision has its own cause, whatever else was said', () => {
  const event = (text: string, gate?: string) => {
    const kind = text.startsWith('Planned') ? ('handoff' as const) : ('decision' as const);
    return { at: '', stage: 'plan' as const, round: 0, kind, text, gate };
  };
  const events = [
    event('Planned: one'),
    event('The lead refused the plan: Too large'),
    event('Planned: two'),
    event('ada chose revise at plan-2: Blue', 'plan-2'),
    event('ada chose continue at budget-1.', 'budget-1'),
    event('ada said: I chose revise at random'),
    event('Planned: three'),
  ];
  expect([0, 1, 2].map((back) => causeOfPlan(events, back))).toEqual([
    events[3],
    events[1],
    undefined,
  ]);
});
