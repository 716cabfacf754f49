import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  implementationSchema,
  planSchema,
  reviewSchema,
} from '../../src/domain/handoffs/handoffs.js';
import { recipeOf } from '../../src/domain/run/recipe.js';
import { nextRound, type Round, withCurrent } from '../../src/domain/run/progress/rounds.js';
import type { RunSpec } from '../../src/domain/run/spec.js';
import { initialState, type RunState } from '../../src/domain/run/state.js';
import { nextStep, type Obstacle, type Situation, type Step } from '../../src/domain/run/steps.js';
import { judgesDue } from '../../src/domain/verdicts/judges.js';
import { doubtKey, emptyProof } from '../../src/domain/verdicts/proof.js';
import { commandVerdict, verificationFrom } from '../../src/domain/verdicts/verification.js';

const spec = { base: { commit: 'b', tree: 'base' }, stopConditions: [], limits: { rounds: 6 } };
const fresh = initialState({ spec: spec as unknown as RunSpec });
const plan = planSchema.parse({
  description: 'd',
  goal: 'g',
  steps: [{ id: '1', text: 't' }],
  acceptance: ['a'],
});
const approval = { by: 'me', answers: [] };
const check = (outcome: 'passed' | 'failed') =>
  commandVerdict('t', 't', outcome, { exitCode: 0, timedOut: false, output: '' });
const review = (passes: boolean, tree = 't') => ({
  ...reviewSchema.parse({ verdict: passes ? 'approved' : 'needs_changes', summary: 's' }),
  tree,
});
const verification = (passes: boolean, tree = 't') =>
  verificationFrom(tree, [check(passes ? 'passed' : 'failed')]);
const committed = {
  commit: 'c',
  subject: 's',
  message: 'm',
  stat: { files: 1, insertions: 1, deletions: 0 },
};
const candidate = { commit: 'c', tree: 't' };
const sound = { candidate, review: review(true), verification: verification(true) };

const doubt = { kind: 'unreproduced', text: 't', path: null } as const;
const doubtful = { ...sound, proof: { ...emptyProof(), doubts: [doubt], tree: 't' } };

type Given = Partial<RunState & Pick<Situation, 'leads' | 'requiresProof'>> & {
  sequential?: boolean;
};

function situation({ sequential = false, leads = false, ...given }: Given): Situation {
  const state = { ...fresh, ...given };
  const parts = { checkout: state, planning: state, rounds: state, conditions: state.conditions };
  return { ...parts, recipe: recipeOf({ sequential }), leads, requiresProof: given.requiresProof };
}

const stoppedAt = { id: 'sc-1', situation: 's' };
const blocked = implementationSchema.parse({
  summary: 's',
  steps: [{ id: '1', status: 'blocked' }],
});
const condition = { id: 'sc-1', text: 't', cleared: null };

test.each<[string, Step['name'] | undefined, Given, Step['name'] | undefined]>([
  ['a new run', undefined, {}, 'prepare'],
  ['a resumed run', undefined, { setup: 'done' }, 'takeBaseline'],
  ['a set-up to be tried again', 'askAboutSetup', {}, 'prepare'],
  ['a run resumed during its set-up', undefined, { setup: 'beside' }, 'prepare'],
  ['a set-up that nobody waits for', 'prepare', { setup: 'beside' }, 'takeBaseline'],
  ['an exploration before the set-up', 'explore', { setup: 'after' }, 'plan'],
  ['a plan before the set-up', 'plan', { setup: 'after', plan }, 'finishPreparing'],
  ['a plan and a set-up', 'finishPreparing', { setup: 'done', plan }, 'approve'],
  ['no plan', 'takeBaseline', {}, 'explore'],
  ['a plan that a person wrote', 'takeBaseline', { plan }, 'approve'],
  ['a plan that was sent back', 'approve', { plan, planFeedback: 'No.' }, 'plan'],
  ['an approved plan', 'approve', { plan, approval }, 'beginRound'],
  ['a lead', 'beginRound', { leads: true }, 'delegate'],
  ['no candidate', 'beginRound', {}, 'implement'],
  ["a person's own edits", 'beginRound', { current: { candidate } }, 'judge'],
  ['an open stop', 'implement', { current: { stoppedAt }, conditions: [condition] }, 'askAtStop'],
  [
    'a cleared stop',
    'askAtStop',
    {
      current: { stoppedAt },
      conditions: [{ ...condition, cleared: { decision: 'd', by: 'b', at: 'a' } }],
    },
    'implement',
  ],
  [
    'files that it needs',
    'implement',
    { current: { trespass: { paths: ['a'], why: 'w', refused: false } } },
    'askForFiles',
  ],
  ['nothing changed', 'implement', { current: { candidate: spec.base } }, 'recover'],
  ['a blocked step', 'implement', { current: { candidate, implementation: blocked } }, 'recover'],
  [
    'a refusal beside checks yet to run',
    'beginRound',
    { current: { candidate, review: review(false) } },
    'judge',
  ],
  [
    'a refusal before the checks',
    'judge',
    { sequential: true, current: { candidate, review: review(false) } },
    'recover',
  ],
  [
    'an approval before the checks',
    'judge',
    { sequential: true, current: { candidate, review: review(true) } },
    'judge',
  ],
  [
    'a verdict on another tree',
    'judge',
    { current: { ...sound, review: review(true, 'other') } },
    'recover',
  ],
  [
    "a lead's red checks",
    'judge',
    { leads: true, current: { ...sound, verification: verification(false) } },
    'followUp',
  ],
  [
    'a vanished test',
    'judge',
    { current: { ...sound, verification: { ...sound.verification, vanished: ['a'] } } },
    'ruleOnVanishedTests',
  ],
  ['two passes', 'judge', { current: sound }, 'askAboutUnverified'],
  [
    'a check to repair',
    'askAboutUnverified',
    { current: { ...sound, unverified: 'repair' } },
    'recover',
  ],
  [
    'an accepted result',
    'askAboutUnverified',
    { current: { ...sound, unverified: 'accept' } },
    'awaitPerson',
  ],
  ['a new doubt', 'judge', { current: doubtful }, 'recover'],
  [
    'a doubt that was sent',
    'judge',
    { current: doubtful, raisedDoubts: [doubtKey(doubt)] },
    'askAboutUnverified',
  ],
  ['a doubt in the last round', 'judge', { current: doubtful, round: 6 }, 'askAboutUnverified'],
  ["a lead's doubt", 'judge', { current: doubtful, leads: true }, 'askAboutUnverified'],
  [
    'a doubt that remains',
    'askAboutUnverified',
    { current: { ...doubtful, unverified: 'accept' } },
    'awaitPerson',
  ],
  [
    'a doubt under --require-proof',
    'askAboutUnverified',
    { current: { ...doubtful, unverified: 'accept' }, requiresProof: true },
    'askAboutDoubts',
  ],
  ['a mended commit', 'askAboutCommit', { current: sound }, 'awaitPerson'],
  ['no objection', 'awaitPerson', { current: sound }, 'commit'],
  ['a commit from before a resume', 'awaitPerson', { current: { ...sound, committed } }, 'handIn'],
  [
    'a refusal of the hooks from before a resume',
    'awaitPerson',
    { current: { ...sound, hookFailure: check('failed') } },
    'recover',
  ],
  ['a result', 'handIn', { result: committed }, 'publish'],
  ['the end', 'publish', {}, undefined],
])('%s: after %s', (_name, last, given, next) => {
  expect(nextStep(situation(given), last)?.name).toBe(next);
});

test('a recipe may leave out the explorer', () => {
  const run = { ...situation({}), recipe: { explore: false, judges: [['verification' as const]] } };
  expect(nextStep(run, 'takeBaseline')).toEqual({ name: 'plan' });
});

test('an unsound candidate is a bug at the commit, whatever led there', () => {
  expect(() => nextStep(situation({ current: { candidate } }), 'awaitPerson')).toThrow(
    'not passed',
  );
});

/** What a step may do, by its luck. */
function act(
  run: Situation,
  step: Step,
  lucky: boolean,
): Partial<Situation> & { obstacle?: Obstacle } {
  const { checkout, planning, rounds } = run;
  const tree = `round ${rounds.round}`;
  const inRound = (change: Round) => ({ rounds: withCurrent(rounds, change) });
  switch (step.name) {
    case 'prepare':
    case 'finishPreparing':
      return lucky
        ? { checkout: { ...checkout, setup: planning.plan ? 'done' : 'beside' } }
        : {
            checkout: { ...checkout, setup: 'pending' },
            obstacle: { kind: 'setupFailed', failure: check('failed') },
          };
    case 'plan':
      return { planning: { ...planning, plan, planFeedback: null } };
    case 'approve':
      return { planning: { ...planning, ...(lucky ? { approval } : { planFeedback: 'No.' }) } };
    case 'implement':
    case 'delegate':
      return inRound({ candidate: { commit: 'c', tree } });
    case 'judge':
      return judgesDue(run.recipe.judges, rounds.current)[0] === 'review'
        ? inRound({ review: review(lucky, tree) })
        : inRound({ verification: verification(lucky, tree) });
    case 'askAboutUnverified':
      return inRound({ unverified: lucky ? 'accept' : 'repair' });
    case 'awaitPerson':
      return lucky ? {} : { obstacle: { kind: 'message' } };
    case 'commit':
      return lucky
        ? inRound({ committed })
        : { obstacle: { kind: 'commitFailed', failure: { output: '' } } };
    case 'handIn':
      return lucky
        ? { checkout: { ...checkout, result: committed } }
        : { obstacle: { kind: 'message' } };
    case 'recover':
    case 'followUp':
      return {
        rounds: nextRound(rounds),
        ...(!lucky && { planning: { ...planning, approval: null, planFeedback: 'Stuck.' } }),
      };
    default:
      return {};
  }
}

test('however its steps go, and wherever it is resumed, a run skips no stage and comes to its end', () => {
  const fates = fc.array(fc.constantFrom('lucky', 'lucky', 'lucky', 'unlucky', 'resumed'), {
    maxLength: 120,
    size: 'max',
  });
  fc.assert(
    fc.property(fates, fc.boolean(), fc.boolean(), (fate, sequential, leads) => {
      let run = situation({ sequential, leads });
      const taken: Step['name'][] = [];
      for (let step = nextStep(run); step;) {
        const { current } = run.rounds;
        const passed = [current.review, current.verification];
        const tree = current.candidate?.tree;
        const sinceApproval = ['implement', 'delegate', 'judge', 'commit'].includes(step.name);
        expect(sinceApproval && !run.planning.approval).toBe(false);
        expect((sinceApproval || step.name === 'approve') && run.checkout.setup !== 'done').toBe(
          false,
        );
        expect(step.name === 'commit' ? [taken.at(-1), ...passed] : null).toEqual(
          step.name === 'commit'
            ? ['awaitPerson', review(true, tree), verification(true, tree)]
            : null,
        );
        expect(taken.length).toBeLessThan(fate.length + 40);

        const luck = fate[taken.push(step.name)] ?? 'lucky';
        const { obstacle, ...change } = act(run, step, luck !== 'unlucky');
        run = { ...run, ...change };
        step = luck === 'resumed' ? nextStep(run) : nextStep(run, step.name, obstacle);
      }
      expect(taken.at(-1)).toBe('publish');
      expect(taken).toEqual(expect.arrayContaining(['prepare', 'approve', 'judge', 'commit']));
    }),
  );
});
