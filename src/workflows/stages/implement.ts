// The implementer's turns in a round, up to a candidate.
import { known } from '../../domain/errors.js';
import type { PlanKind } from '../../domain/handoffs/handoffs.js';
import { withCurrent } from '../../domain/run/rounds.js';
import type { Situation } from '../../domain/run/steps.js';
import { oneLine, someOf } from '../../domain/text.js';
import { isCurrent } from '../format-1.js';
import type { Outcome, Uses } from './step.js';
import { needsTester, type TesterServices, writeTests } from './tester.js';
import { planAskedFor } from '../../domain/run/planning.js';

/** A baseline that came in during the planning may show that a check cannot run. */
export function beginRound(
  { journal, baseline }: Uses<'journal' | 'baseline'>,
  { leads }: Situation,
): Outcome | Promise<Outcome> {
  const begin = () => {
    journal.stage = leads ? 'delegate' : 'implement';
    return {};
  };
  return isCurrent() ? baseline.requireRunnableChecks().then(begin) : begin();
}

export function implement(
  run: TesterServices & Uses<'steering'>,
  now: Situation,
): Promise<Outcome> {
  const turn = takeImplementersTurn(run, now);
  if (!needsTester(now)) return turn;
  return Promise.all([turn, writeTests(run)]).then(([outcome]) => outcome);
}

async function takeImplementersTurn(
  {
    spec,
    journal,
    activities,
    turns,
    steering,
  }: Uses<'spec' | 'journal' | 'activities' | 'turns' | 'steering'>,
  { planning, rounds }: Situation,
): Promise<Outcome> {
  const { round, current } = rounds;
  const { handoff, checkpoint, told, outside } = await turns.take('implementer', (input) => {
    steering.markDecisionsRead();
    return activities(`Implement, round ${round}`).implement(input);
  });
  steering.markGiven(told);
  journal.record({ type: 'round', round, tree: checkpoint.tree, implementation: handoff });
  const stoppedAt = handoff.stopCondition ?? undefined;
  if (stoppedAt) {
    journal.note('handoff', `Stopped at ${stoppedAt.id}: ${stoppedAt.situation}`);
    return { rounds: withCurrent(rounds, { stoppedAt }) };
  }

  if (handoff.needsPlan) {
    journal.note('handoff', `The implementer asks for a plan: ${oneLine(handoff.needsPlan, 300)}`);
    return { planning: planAskedFor(planning, handoff.needsPlan) };
  }

  const finished = { implementation: handoff, candidate: checkpoint };
  const needs = spec().parent ? handoff.needs : [];
  const paths = [...new Set([...outside, ...needs.map((need) => need.path)])];
  if (paths.length === 0) {
    journal.note('handoff', `Implemented, round ${round}: ${oneLine(handoff.summary, 300)}`);
    return {
      ...withKind(journal, planning, handoff.kind),
      rounds: withCurrent(rounds, { ...finished, stoppedAt, trespass: undefined }),
    };
  }
  journal.note('handoff', `Not this sub-issue's to change: ${someOf(paths)}.`);
  const again = current.trespass ? 'The implementer was told so, and changed them again.' : null;
  const why = needs.map((need) => need.why).join('\n') || again;
  const unowned = { stoppedAt, trespass: { paths, why, refused: false } };
  return {
    rounds: withCurrent(
      rounds,
      again && needs.length === 0 ? { ...unowned, ...finished } : unowned,
    ),
  };
}

/** With no planner, the implementer says what the proof must show. Its first word holds. */
function withKind(
  journal: Uses<'journal'>['journal'],
  planning: Situation['planning'],
  kind?: PlanKind | null,
): Outcome {
  if (!kind || !planning.plan || planning.plan.kind) return {};
  const plan = { ...planning.plan, kind };
  journal.record({ type: 'plan', revision: planning.planRevision, plan });
  return { planning: { ...planning, plan } };
}

/** Asks a person for files that the implementer of a sub-issue insists on. */
export async function askForFiles(
  { gates, steering }: Uses<'gates' | 'steering'>,
  { rounds }: Situation,
): Promise<Outcome> {
  const { paths, why } = known(rounds.current.trespass, 'request for files');
  const { choice, note } = await gates.ask(
    'ownership',
    `This sub-issue does not own ${someOf(paths, 20)}.\n${why}`,
  );
  if (choice === 'refuse') {
    return {
      rounds: withCurrent(rounds, {
        trespass: { paths, why: null, refused: true },
        candidate: undefined,
      }),
    };
  }
  steering.grant(paths);
  // Work that was finished but for the permission needs no further turn.
  const candidate = note ? undefined : rounds.current.candidate;
  return { rounds: withCurrent(rounds, { trespass: undefined, candidate }) };
}
