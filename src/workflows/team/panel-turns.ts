// Turns in a panel, several of which run at once.
import type { PanelInput } from '../../activities/turns/panel.js';
import type { PanelTask, Seat, Participant } from '../../domain/team/panel.js';
import { known } from '../../domain/errors.js';
import { troubleOf } from '../../domain/render/agent-trouble.js';
import { turnStateOf } from '../../domain/run/turns/turn-state.js';
import type { SubIssueStatus } from '../../domain/team/team.js';
import { clip, oneLine } from '../../domain/text.js';
import { remedyFor, type TurnResult } from '../../domain/run/turns/turn.js';
import type { Uses } from '../stages/step.js';

export type PanelServices = Uses<
  'spec' | 'snapshot' | 'journal' | 'activities' | 'turns' | 'steering' | 'childRuns'
>;

export const panelOf = ({ snapshot }: Uses<'snapshot'>) => known(snapshot().panel, 'panel');

async function takeTurn<Handoff>(
  run: PanelServices,
  seat: string,
  voice: Participant,
  activity: (input: PanelInput) => Promise<TurnResult<Handoff>>,
): Promise<TurnResult<Handoff>> {
  const outcome = await run.turns.attempt(() => {
    const turn = (voice.turn ??= run.turns.takeNumber());
    const state = turnStateOf(run.snapshot(), 'panelist');
    return activity({ spec: run.spec(), state, seat, voice: { ...voice, turn } });
  });
  Object.assign(voice, {
    turn: null,
    conversation: outcome.conversation,
    interrupted: 'failure' in outcome,
  });
  run.turns.record(outcome);
  return outcome;
}

/** A panel cannot do without its lead, so a lead that keeps failing waits for a person. */
export async function leadTurn<Handoff>(
  run: PanelServices,
  activity: (input: PanelInput) => Promise<TurnResult<Handoff>>,
): Promise<Handoff> {
  const { lead } = panelOf(run);
  const forget = () => (lead.conversation = null);
  const outcome = await run.turns.untilHandoff(
    'lead',
    () => takeTurn(run, 'lead', lead, activity),
    forget,
  );
  run.steering.markGiven(outcome.told);
  return outcome.handoff;
}

export function showSeat(run: PanelServices, seat: Seat, state: SubIssueStatus['state']): void {
  const { key, title, brief } = seat;
  const index = panelOf(run).seats.indexOf(seat);
  const none = { owns: [], after: [], stopConditions: [], reassigned: [], commit: null };
  run.childRuns.publish([{ key, title, index, state, acceptance: [clip(brief, 1000)], ...none }]);
}

/** A member that fails is prompted again, then replaced, and then left out: the others go on. */
export async function memberTurn(run: PanelServices, seat: Seat, errand: PanelTask): Promise<void> {
  const activity = (input: PanelInput) =>
    run.activities(`${seat.key}: ${errand}`).contribute({ ...input, errand });
  const forget = () => (seat.conversation = null);
  showSeat(run, seat, 'running');
  for (let retries = 0; ;) {
    const outcome = await takeTurn(run, seat.key, seat, activity);
    if ('handoff' in outcome) {
      Object.assign(seat, {
        contribution: outcome.handoff,
        failure: null,
        done: [...seat.done, errand],
      });
      run.journal.note('handoff', `${seat.key}: ${oneLine(outcome.handoff.summary, 300)}`);
      return showSeat(run, seat, 'done');
    }

    const trouble = troubleOf(run.spec(), 'panelist', outcome.failure);
    if (
      remedyFor(outcome.failure, { retries, ...run.spec().limits, now: Date.now() }).action ===
      'ask'
    ) {
      seat.failure = trouble;
      run.journal.warn(`${seat.key} is left out. ${trouble}`);
      return showSeat(run, seat, 'failed');
    }
    if (outcome.failure.kind === 'other' && retries > 0) {
      forget();
      run.journal.note('info', `${seat.key} is replaced, with the same assignment.`);
    }
    retries = await run.turns.handleAgentFailure('panelist', outcome.failure, retries, forget);
  }
}
