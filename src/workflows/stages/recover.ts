// What follows a round that did not end in a commit.
import { known } from '../../domain/errors.js';
import { replanned } from '../../domain/run/progress/planning.js';
import {
  failsAsBefore,
  isBlocked,
  nextRound,
  type RoundsState,
  whyStuck,
} from '../../domain/run/progress/rounds.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { Setback, Situation } from '../../domain/run/steps.js';
import type { SentBack } from '../../domain/team/team.js';
import { isCurrent } from '../format-1.js';
import type { Outcome, Uses } from './step.js';

type Host = Uses<'spec' | 'activities' | 'perform'>;
type Edited = Setback & { kind: 'edited' };

/** What a person has changed in the work checkout since `candidate` was made. */
export async function editsSince(
  { spec, activities, perform }: Host,
  candidate?: Checkpoint,
): Promise<Edited | undefined> {
  const now = await perform(() => activities('Look for edits').checkpoint({ spec: spec() }));
  return now.tree === candidate?.tree
    ? undefined
    : { kind: 'edited', by: 'person', candidate: now };
}

/** Edited files are judged as they are, with no turn of the implementer's. */
function afterEdits(rounds: RoundsState, edited?: Edited): RoundsState {
  const { implementation } = rounds.current;
  return nextRound(
    rounds,
    edited && { implementation, candidate: edited.candidate, editedBy: edited.by },
  );
}

function whyNotAgain(rounds: RoundsState): string | null {
  const repeated = failsAsBefore(rounds);
  return whyStuck(rounds) ?? (repeated && isCurrent() ? repeated : null);
}

export async function recover(
  run: Host & Uses<'journal' | 'gates' | 'steering'>,
  { planning, rounds }: Situation,
  { setback }: { setback: Setback },
): Promise<Outcome> {
  const { roles, limits } = run.spec();
  const { round, roundCap, current } = rounds;
  const edited = setback.kind === 'edited' ? setback : undefined;
  const doubted = setback.kind === 'doubted' ? setback : undefined;
  const requested = setback.kind === 'message' || edited?.by === 'person' || !!doubted?.atGate;
  const isNoFault = requested || doubted || edited?.by === 'tester';
  const reason = setback.kind === 'stuck' ? setback.reason : isNoFault ? null : whyNotAgain(rounds);
  if (reason === null) return { rounds: afterEdits({ ...rounds, requested }, edited) };

  // A stronger model is tried once, before a person is asked.
  const stronger = Object.entries(roles).flatMap(([role, { escalateTo }]) =>
    escalateTo ? `${escalateTo} as the ${role}` : [],
  );
  if (!rounds.escalated && stronger.length > 0 && !isBlocked(current)) {
    run.journal.note('info', `${reason} Trying ${stronger.join(' and ')}.`);
    return { rounds: afterEdits({ ...rounds, requested, escalated: true }, edited) };
  }

  const { choice, note } = await run.gates.ask('stuck', reason);
  const asked = {
    ...rounds,
    requested: true,
    roundCap: round >= roundCap ? round + limits.rounds : roundCap,
  };
  if (choice === 'replan') {
    return { planning: replanned(planning, reason, note), rounds: nextRound(asked) };
  }
  // Edits that come with no message for the implementer are the person's own fix.
  const isForImplementer = run.steering.hasUnread || isBlocked(current);
  return {
    rounds: afterEdits(
      asked,
      isForImplementer ? undefined : await editsSince(run, current.candidate),
    ),
  };
}

/** Moves a sub-issue's finished change onto its lead's newer base, for its implementer to mend. */
export async function rebase(
  run: Host & Uses<'journal' | 'baseline' | 'childRuns'>,
  { checkout, rounds }: Situation,
  { sentBack }: { sentBack: SentBack },
): Promise<Outcome> {
  const { commit } = known(rounds.current.committed, 'commit');
  const { base } = sentBack;
  run.journal.stage = 'implement';
  const moved = await run.perform(() =>
    run.activities('Move to the new base').rebase({ spec: { ...run.spec(), base }, commit }),
  );
  if (moved) {
    run.journal.record({ type: 'start', start: { round: rounds.round + 1, tree: moved.tree } });
  }
  run.baseline.reset();
  if (run.childRuns.team) run.childRuns.team.disbanded = true;
  // It is no fault of this run's, so it uses up none of its rounds.
  const spared = { ...rounds, roundCap: rounds.roundCap + 1, requested: true };
  return { checkout: { ...checkout, base }, rounds: nextRound(spared, { sentBack }) };
}
