// Makes an attempt the run's own work. No verdict comes with it: the run's judges see it afresh.
import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { Attempt, AttemptWork } from '../../domain/attempts/state.js';
import { known } from '../../domain/errors.js';
import { startOver, withCurrent } from '../../domain/run/progress/rounds.js';
import type { Situation } from '../../domain/run/steps.js';
import { keepKind } from '../stages/implement.js';
import type { Outcome, Uses } from '../stages/step.js';
import { attemptsOf } from './serving.js';

type Run = Uses<'spec' | 'progress' | 'keep' | 'journal' | 'activities' | 'perform'> &
  Uses<'turns' | 'steering' | 'attemptRuns'>;

/** The implementer goes on in the attempt's conversation, and is owed what that has not heard. */
function takeOverImplementer(
  run: Run,
  { implementer }: Attempt,
  work: AttemptWork,
  replaces: boolean,
) {
  const { turns, steering, journal } = run;
  const { conversations } = turns.state;
  turns.switchConversations({
    ...conversations,
    implementer: work.conversation ?? undefined,
    reviewer: replaces ? undefined : conversations.reviewer,
  });
  steering.markGiven(work.told);
  const { unreadDecisions = [] } = steering.state;
  if (unreadDecisions.every((id) => work.knew.includes(id))) steering.markDecisionsRead();
  for (const text of work.warnings) if (!journal.warnings.includes(text)) journal.warn(text);
  run.keep({ planning: { ...run.progress().planning, implementer } });
  keepKind(run, work.implementation.kind);
}

export async function takeAttempt(run: Run, { checkout, rounds }: Situation): Promise<Outcome> {
  const { journal } = run;
  const attempts = attemptsOf(run);
  const { state } = attempts;
  const { number } = known(state.winner, 'winner');
  const attempt = known(state.all[number - 1], 'attempt');
  const work = known(attempt.work, 'work');
  const { implementation } = work;
  const spec = run.spec();
  const tip = checkout.onBranch?.tip;
  const onto = tip && { tip: tip.commit, madeOn: known(state.madeOn, 'commit') };
  journal.stage = 'implement';
  const { checkpoint, found, conflicts } = await run.perform(() => {
    const input = { spec, runId: attempt.id, from: work.shown.checkpoint, implementation, onto };
    return run.activities(`Take attempt ${number}`).takeAttempt(input);
  });

  const { taken, inherited, start } = state;
  if (taken) {
    journal.note('info', `The work on attempt ${taken} is kept in commit ${found.commit}.`);
  } else if (!inherited && ![start?.tree, checkpoint.tree].includes(found.tree)) {
    journal.warn(
      `Edits made in the run's checkout while its attempts worked are not taken. They are kept in commit ${found.commit}.`,
    );
  }
  for (const left of state.all.filter(({ phase }) => phase === 'pending')) {
    attempts.fail(left, `It was stopped, because attempt ${number} was taken.`);
  }
  Object.assign(state, { taken: number, taking: state.winner?.number !== number });
  const replaces = Boolean(taken ?? inherited);
  takeOverImplementer(run, attempt, work, replaces);

  const round = rounds.round + (taken ? 1 : 0);
  if (taken) {
    journal.record({ type: 'start', start: { round, tree: (tip ?? checkout.base).tree } });
  }
  journal.record({ type: 'round', round, tree: checkpoint.tree, implementation });
  const fresh = replaces ? startOver(rounds, round, spec.limits.rounds) : rounds;
  const sentBack = conflicts.length > 0 ? { base: spec.base, conflicts, checks: [] } : undefined;
  // No review is paid for while the implementer has something to do first.
  const isReady = !sentBack && !run.steering.hasUnread;
  return {
    checkout: { ...checkout, result: null },
    rounds: withCurrent(fresh, isReady ? { implementation, candidate: checkpoint } : { sentBack }),
  };
}

/** Once a person has taken another attempt, ends `step` at its next wait, such as a gate. */
export async function untilTaken(
  run: Uses<'pace' | 'attemptRuns'>,
  step: () => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  const { state } = attemptsOf(run);
  const [outer, scope] = [CancellationScope.current(), new CancellationScope()];
  let isOver = false;
  condition(() => isOver || (state.taking === true && !run.pace.busy)).then(
    () => isOver || scope.cancel(),
    () => {},
  );
  try {
    return await scope.run(async () => step());
  } catch (error) {
    if (isCancellation(error) && state.taking && !outer.consideredCancelled) return {};
    throw error;
  } finally {
    isOver = true;
  }
}
