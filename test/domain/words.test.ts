import { expect, test } from '@jest/globals';
import {
  choicesOf,
  GATE_CHOICES,
  type GateKind,
  withCurrentChoices,
} from '../../src/domain/gates/gate.js';
import { readerOf } from '../../src/domain/run/progress/steering.js';
import { settledAnswers, withAnswers } from '../../src/domain/gates/answers.js';
import type { Plan } from '../../src/domain/handoffs/handoffs.js';

test("a note at any gate is the agents', but for these choices", () => {
  const others = (Object.keys(GATE_CHOICES) as GateKind[]).flatMap((kind) =>
    choicesOf(kind).flatMap((choice) => {
      const reader = readerOf({ id: 'x', kind }, choice, {
        conditions: [],
        hasCandidate: true,
      });
      return reader === 'agents' ? [] : `${kind} ${choice}: ${reader}`;
    }),
  );
  expect(others).toEqual([
    'plan revise: planner',
    'stuck replan: planner',
    'unverified accept: nobody',
    'proof accept: nobody',
    'sub_issue drop: nobody',
    'attempts replan: planner',
    'close close: nobody',
    'sandbox accept: nobody',
    'merge accept: nobody',
  ]);
});

test('before any work, a note with accept still has turns ahead of it', () => {
  const state = { conditions: [], hasCandidate: false };
  expect(readerOf({ id: 'unverified-1', kind: 'unverified' }, 'accept', state)).toBe('agents');
});

test('an answer follows the wording of its question, and never its number', () => {
  const first = [{ id: 'q1', text: 'Which colour?', default: 'Red' }];
  const questions = [
    { id: 'q1', text: 'Which size?', default: 'Small' },
    { id: 'q2', text: 'which  colour', default: 'Red' },
  ];
  const answered = withAnswers([], first, { q1: 'Green' });
  expect(settledAnswers({ questions } as Plan, {}, answered, true)).toEqual([
    { question: 'Which size?', answer: 'Small', assumed: true },
    { question: 'which  colour', answer: 'Green', assumed: false },
  ]);
  expect(withAnswers(answered, questions, { q2: 'Blue' })).toMatchObject([{ answer: 'Blue' }]);
});

test('a stop condition that an earlier build left open can be refused', () => {
  const gate = { id: 'sc-1', kind: 'stop_condition' as const, text: 'Careful', choices: ['clear'] };
  expect(withCurrentChoices(gate).choices).toEqual(['clear', 'revise', 'abort']);
});
