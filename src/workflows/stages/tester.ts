// The tester writes tests from the plan alone. Its sound ones join the work once that has passed.
import { known } from '../../domain/errors.js';
import { troubleOf } from '../../domain/render/agent-trouble.js';
import { isQuick, type TesterState } from '../../domain/run/progress/planning.js';
import type { Situation } from '../../domain/run/steps.js';
import { turnStateOf } from '../../domain/run/turns/turn-state.js';
import { remedyFor } from '../../domain/run/turns/turn.js';
import { oneLine } from '../../domain/text.js';
import type { Outcome, Uses } from './step.js';

export type TesterServices = Uses<
  'spec' | 'snapshot' | 'progress' | 'keep' | 'journal' | 'activities' | 'turns'
>;

/** Once for each approved plan, but for the task of a quick run. */
export function needsTester({ recipe, planning: { tester, planRevision } }: Situation): boolean {
  if (isQuick({ recipe }, { planRevision })) return false;
  return Boolean(recipe.tester) && !(tester?.outcome && tester.revision === planRevision);
}

/** A tester that keeps failing is left out, and the proof says so. */
export async function writeTests(run: TesterServices): Promise<void> {
  const { journal, turns } = run;
  const { tester: earlier, planRevision: revision } = run.progress().planning;
  // Counted down from -1, because the implementer's turn holds the next number meanwhile.
  let turn = earlier?.revision === revision ? earlier.turn : (earlier?.turn ?? 0) - 1;
  const keep = (outcome?: TesterState['outcome']) =>
    run.keep({ planning: { ...run.progress().planning, tester: { revision, turn, outcome } } });
  const { lease } = run.snapshot();
  if (lease && !lease.proves) return keep({ failure: 'Its host runs an older Quintet.' });

  for (let retries = 0; ; turn -= 1) {
    keep();
    const outcome = await turns.attempt(() => {
      const state = { ...turnStateOf(run.snapshot(), 'tester'), turn };
      return run.activities('Write tests').writeTests({ spec: run.spec(), state });
    });
    turns.record(outcome);
    if ('handoff' in outcome) {
      journal.note(
        'handoff',
        `The tester wrote its tests: ${oneLine(outcome.handoff.summary, 300)}`,
      );
      return keep({ tests: outcome.checkpoint });
    }
    const trouble = troubleOf(run.spec(), 'tester', outcome.failure);
    const limits = { retries, ...run.spec().limits, now: Date.now() };
    if (remedyFor(outcome.failure, limits).action === 'ask') {
      journal.warn(`The tester is left out. ${trouble}`);
      return keep({ failure: oneLine(trouble, 300) });
    }
    retries = await turns.handleAgentFailure('tester', outcome.failure, retries, () => {});
  }
}

/** The commit must have the tree that was judged, so the joined tree gets a round of its own. */
export async function joinTests(
  { spec, journal, activities, perform }: Uses<'spec' | 'journal' | 'activities' | 'perform'>,
  { rounds }: Situation,
): Promise<Outcome> {
  const input = {
    spec: spec(),
    candidate: known(rounds.current.candidate, 'candidate'),
    joined: known(rounds.current.proof?.withTesterTests, 'tests to join'),
  };
  const { by, candidate } = await perform(() => activities('Add the tests').joinTests(input));
  if (by === 'person') return { obstacle: { kind: 'edited', by, candidate } };
  journal.note(
    'info',
    "The tester's sound tests join the change, which is judged again with them.",
  );
  return {
    rounds: { ...rounds, testsJoined: true, roundCap: rounds.roundCap + 1 },
    obstacle: { kind: 'edited', by, candidate },
  };
}
