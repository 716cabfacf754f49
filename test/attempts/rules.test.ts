// The rules of a run with attempts: its steps, its request, taking another, and what gc keeps.
import { describe, expect, test } from '@jest/globals';
import { attemptInput, attemptSpec } from '../../src/domain/attempts/attempt-input.js';
import {
  type Attempt,
  type AttemptsState,
  attemptsStatus,
  entrantsOf,
  stragglerWaitMs,
} from '../../src/domain/attempts/state.js';
import { whyNotTake } from '../../src/domain/attempts/taking.js';
import { NOTHING_EARLIER, planFromTask } from '../../src/domain/follow-up/earlier.js';
import { implementerName } from '../../src/domain/render/attempt-lines.js';
import type { Recipe } from '../../src/domain/run/recipe.js';
import type { RunSpec } from '../../src/domain/run/spec.js';
import { initialState, type RunState } from '../../src/domain/run/state.js';
import type { RunStatus } from '../../src/domain/run/status.js';
import { nextStep, type Situation, type Step, yieldsToTaking } from '../../src/domain/run/steps.js';
import { totalUsage } from '../../src/domain/run/turns/usage.js';
import { mirrorHold, removableRefs } from '../../src/domain/upkeep/holds.js';
import { emptyProof } from '../../src/domain/verdicts/proof.js';
import { commandVerdict, verificationFrom } from '../../src/domain/verdicts/verification.js';
import type { RunRequest } from '../../src/request/request.js';
import { specFor } from '../starting/support.js';
import { makeRepo } from '../support/repo.js';

const implementer = { agent: { type: 'claude', name: 'claude' }, model: null, escalateTo: null };
const spec = {
  id: 'r',
  base: { commit: 'b', tree: 'base' },
  stopConditions: [],
  limits: { rounds: 6 },
  attempts: { implementers: [implementer, implementer, implementer] },
} as unknown as RunSpec;
const fresh = initialState({ spec });
const approved = {
  setup: 'done',
  plan: planFromTask('Do it', NOTHING_EARLIER),
  approval: { by: 'me', answers: [] },
} satisfies Partial<RunState>;

const finished = (tree: string) =>
  ({
    phase: 'finished',
    work: { shown: { checkpoint: { commit: tree, tree } } },
    verdicts: { verification: verificationFrom(tree, []) },
  }) as Partial<Attempt>;
const attemptsWith = (each: Partial<Attempt>[], rest: Partial<AttemptsState> = {}) => ({
  ...fresh.attempts!,
  all: fresh.attempts!.all.map((attempt, index) => ({ ...attempt, ...each[index] })),
  ...rest,
});
const winner = { number: 1, by: 'evidence', why: '' } as const;

describe('steps', () => {
  type Given = Partial<RunState> & { recipe?: Partial<Recipe>; isAttempt?: true };
  function situation({ recipe, isAttempt, ...given }: Given): Situation {
    const state = { ...fresh, ...approved, ...given };
    const judges: Recipe['judges'] = [isAttempt ? ['verification', 'proof'] : ['review']];
    const parts = { checkout: state, planning: state, rounds: state, conditions: [], leads: false };
    return {
      ...parts,
      recipe: { explore: true, judges, ...recipe },
      isAttempt,
      attempts: isAttempt ? undefined : state.attempts,
    };
  }
  const taking = { attempts: attemptsWith([finished('t')], { winner, taking: true }) };
  const taken = { attempts: attemptsWith([finished('t')], { winner, taken: 1 }) };
  const candidate = { commit: 'c', tree: 't' };
  const red = commandVerdict('t', 't', 'failed', { exitCode: 1, timedOut: false, output: '' });
  const judged = {
    candidate,
    verification: verificationFrom('t', [red]),
    proof: { ...emptyProof(), tree: 't' },
  };
  const quick = { recipe: { plan: 'task' }, approval: null } as const;

  test.each<[string, Step['name'] | undefined, Given, Step['name'] | undefined]>([
    ['a plan that nobody has approved', 'plan', { approval: null }, 'approve'],
    ['an approved plan', 'beginRound', {}, 'runAttempts'],
    ['one finished', 'runAttempts', { attempts: attemptsWith([finished('t')]) }, 'chooseAttempt'],
    ['none finished', 'runAttempts', {}, 'askAboutAttempts'],
    ['a retry', 'askAboutAttempts', {}, 'beginRound'],
    ['a replan', 'askAboutAttempts', { approval: null, planFeedback: 'No' }, 'plan'],
    ['a quick task that needs a plan', 'askAboutAttempts', quick, 'explore'],
    ['a winner', 'chooseAttempt', taking, 'takeAttempt'],
    ['its files', 'beginRound', { ...taken, current: { candidate } }, 'judge'],
    ['a later round', 'beginRound', taken, 'implement'],
    ['a take during the review', 'judge', { ...taking, current: { candidate } }, 'takeAttempt'],
    ['a take during the commit', 'handIn', taking, 'takeAttempt'],
    ['a take during a replan', 'plan', { ...taking, approval: null }, 'approve'],
    ['a take before a resume', undefined, taking, 'takeBaseline'],
    ['an attempt', 'beginRound', { isAttempt: true }, 'implement'],
    ['an attempt that is red', 'judge', { isAttempt: true, current: judged }, 'handInAttempt'],
    [
      'an idle attempt',
      'implement',
      { isAttempt: true, current: { candidate: spec.base } },
      'giveUp',
    ],
    ['an attempt that asks for a plan', 'implement', { isAttempt: true, ...quick }, 'giveUp'],
    ['one that is handed in', 'handInAttempt', { isAttempt: true, current: judged }, undefined],
    ['one that was edited', 'handInAttempt', { isAttempt: true, current: { candidate } }, 'judge'],
  ])('%s: after %s', (_what, last, given, next) => {
    expect(nextStep(situation(given), last)?.name).toBe(next);
  });

  test('a take cuts short no step that the taken attempt needs too', () => {
    const names = ['prepare', 'takeBaseline', 'runAttempts', 'takeAttempt', 'judge'] as const;
    expect(names.filter((name) => yieldsToTaking(situation(taken), { name }))).toEqual(['judge']);
    expect(yieldsToTaking(situation({ attempts: undefined }), { name: 'judge' })).toBe(false);
  });
});

describe('the request', () => {
  const repo = makeRepo();
  const agents = Object.fromEntries(
    ['idle', 'other'].map((name) => [name, { type: 'command', command: ['true'] }]),
  );
  const settings = { agents, roles: { implementer: { model: 'usual' } } };
  const build = (request: RunRequest, attempts?: object) =>
    specFor(repo, request, { ...settings, attempts });

  test.each<[RunRequest, object | undefined, string[] | undefined]>([
    [{}, { agents: ['other'] }, undefined],
    [{ attempts: 1 }, { count: 3 }, undefined],
    [{ split: true }, { count: 3 }, undefined],
    [{ attempts: 2 }, undefined, ['idle:usual', 'idle:usual']],
    [{}, { count: 3, agents: ['other', 'idle'] }, ['other', 'idle:usual', 'other']],
    [{ attemptAgents: [':big', ' other:a:0'] }, { count: 3 }, ['idle:big', 'other:a:0']],
  ])('%j with the settings %j makes %j', async (request, attempts, names) => {
    const built = await build(request, attempts);
    expect(built.spec.attempts?.implementers.map(implementerName)).toEqual(names);
  });

  test.each<[RunRequest, RegExp]>([
    [{ attempts: 9 }, /from 1 to 8/],
    [{ attempts: 1.5 }, /from 1 to 8/],
    [{ attempts: 2, split: true }, /--attempts does not go with --split/],
    [
      { attemptAgents: ['idle', 'idle'], panel: { template: 'debug' } },
      /--attempt-agents is for a run/,
    ],
    [{ attemptAgents: ['idle'] }, /two attempts or more/],
    [{ attempts: 2, attemptAgents: ['idle', 'idle', 'idle'] }, /names 3 implementers/],
    [{ attemptAgents: ['idle', 'nobody'] }, /no agent "nobody"/],
    [{ attemptAgents: ['idle', 'idle:'] }, /names no implementer/],
  ])('%j is refused', async (request, why) => {
    await expect(build(request)).rejects.toThrow(why);
  });
});

test('an attempt writes to no forge, tells nobody, and has no reviewer', () => {
  const run = { ...spec, notify: {}, github: { allow: ['push', 'comment'] } } as RunSpec;
  const state = { ...fresh, project: { checks: [], setup: [] } } as unknown as RunState;
  expect(attemptSpec({ spec: run, state }, fresh.attempts!.all[1]!, 'now')).toMatchObject({
    id: 'r.attempt-2',
    attempt: 2,
    attempts: undefined,
    notify: undefined,
    github: { allow: [] },
    recipe: { judges: [['verification', 'proof']], tester: false },
  });
});

test.each([
  ['was cancelled with its run keeps its candidate', null, 't'],
  ['had failed gets a new turn', 'Blocked', undefined],
])('an attempt that %s', (_what, error, tree) => {
  const saved = { ...fresh, turn: 4, current: { candidate: { commit: 'c', tree: 't' } } };
  const started = { times: 1, at: 'then', execution: 'e' };
  const attempt = { ...fresh.attempts!.all[0]!, started, error };
  const { state } = attemptInput(spec, { ...fresh, messages: ['New'] }, attempt, saved).resumed!;
  expect([state.turn, state.messages, state.current.candidate?.tree]).toEqual([4, ['New'], tree]);
});

test.each([
  [null, 1000, 600_000],
  [null, 900_000, 900_000],
  [5000, 900_000, 5000],
])(
  'with attempts.wait %j and a first that took %d ms, the others get %d ms',
  (set, first, wait) => {
    expect(stragglerWaitMs(set, first)).toBe(wait);
  },
);

test.each([
  [['start', 'more'], [2]],
  [
    ['start', 'start'],
    [1, 2],
  ],
])('of attempts with the trees %j, %j are compared', (trees, numbers) => {
  const state = attemptsWith(trees.map(finished), { start: { commit: 's', tree: 'start' } });
  expect(entrantsOf(state).map(({ attempt }) => attempt)).toEqual(numbers);
});

test('attempts count towards the run that made them, and not a follow-up that takes one', () => {
  const usage = { implementer: { inputTokens: 1, outputTokens: 1, costUsd: 2 } };
  const costWith = (rest: Partial<AttemptsState>) =>
    totalUsage({ ...fresh, usage, attempts: attemptsWith([{ usage }, { usage }], rest) }).costUsd;
  expect([costWith({}), costWith({ inherited: true })]).toEqual([6, 2]);
});

test.each<[unknown, string | undefined]>([
  [2, undefined],
  [1, 'Attempt 1 is the chosen one already.'],
  [3, 'Attempt 3 ended with no change to take.'],
  [4, 'The attempts of r are 1 to 3.'],
  ['2', 'The attempts of r are 1 to 3.'],
])('taking %j: %s', (number, problem) => {
  const state = attemptsWith([finished('a'), finished('b'), { phase: 'failed' }], { winner });
  expect(whyNotTake({ id: 'r', attempts: attemptsStatus(state) }, number) ?? undefined).toEqual(
    problem && [problem, 'You can take: 2.'],
  );
});

test.each(['done', 'failed'])('an attempt that is %s is kept until its run has landed', (state) => {
  const run = { state, attempt: 1, commit: null } as RunStatus;
  const refs = [{ name: 'work', commit: 'c', tree: 't' }];
  const under = (delivery: object | null) =>
    removableRefs({ run, root: { delivery } as RunStatus }, refs, undefined);
  expect([under(null).hold, under({ state: 'landed' })]).toEqual(['notLanded', { refs }]);
  expect(mirrorHold(run, refs, undefined)).toBeUndefined();
});
