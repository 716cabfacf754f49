// The implementer's turns in a round, up to a candidate.
import { known } from '../../domain/errors.js';
import type { Implementation, PlanKind } from '../../domain/handoffs/handoffs.js';
import { withCurrent } from '../../domain/run/progress/rounds.js';
import { isSubIssue } from '../../domain/run/spec.js';
import type { Situation } from '../../domain/run/steps.js';
import { oneLine, someOf } from '../../domain/text.js';
import { isCurrent } from '../format-1.js';
import { editsSince } from './recover.js';
import type { Outcome, Uses } from './step.js';
import { needsTester, type TesterServices, writeTests } from './tester.js';
import { planAskedFor } from '../../domain/run/progress/planning.js';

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
  run: TesterServices & Uses<'steering' | 'pace' | 'perform'>,
  now: Situation,
): Promise<Outcome> {
  const turn = takeImplementersTurn(run, now);
  if (!needsTester(now)) return turn;
  return Promise.all([turn, writeTests(run)]).then(([outcome]) => outcome);
}

async function takeImplementersTurn(
  run: TesterServices & Uses<'steering' | 'pace' | 'perform'>,
  { planning, rounds }: Situation,
): Promise<Outcome> {
  const { spec, journal, activities, turns, steering } = run;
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
  const needs = isSubIssue(spec()) ? handoff.needs : [];
  const paths = [...new Set([...outside, ...needs.map((need) => need.path)])];
  if (paths.length === 0) {
    journal.note('handoff', `Implemented, round ${round}: ${oneLine(handoff.summary, 300)}`);
    keepKind(run, handoff.kind);
    const outcome = {
      rounds: withCurrent(withReplies(rounds, handoff), {
        ...finished,
        stoppedAt,
        trespass: undefined,
      }),
    };
    return run.pace.takenOver ? withPersonsEdits(run, outcome) : outcome;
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

function withReplies(rounds: Situation['rounds'], { replies }: Implementation) {
  const given = Object.fromEntries((replies ?? []).map(({ id, text }) => [id, text]));
  return replies ? { ...rounds, replies: { ...rounds.replies, ...given } } : rounds;
}

/** Waits for the hand-back, so that no judge is spent on files that the person is about to change. */
async function withPersonsEdits(
  run: Uses<'spec' | 'activities' | 'perform' | 'keep'>,
  { rounds }: Pick<Situation, 'rounds'>,
): Promise<Outcome> {
  run.keep({ rounds });
  const edited = await editsSince(run, rounds.current.candidate);
  return edited
    ? { rounds: withCurrent(rounds, { candidate: edited.candidate, editedBy: 'person' }) }
    : {};
}

/** Where the plan does not, the implementer says what the proof must show. Its first answer is kept. */
export function keepKind(run: Uses<'journal' | 'progress' | 'keep'>, kind?: PlanKind | null): void {
  // As it is now, because the tester keeps its own state there meanwhile.
  const { planning } = run.progress();
  if (!kind || !planning.plan || planning.plan.kind) return;
  const plan = { ...planning.plan, kind };
  run.journal.record({ type: 'plan', revision: planning.planRevision, plan });
  run.keep({ planning: { ...planning, plan } });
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
