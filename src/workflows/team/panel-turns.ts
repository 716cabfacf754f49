// Turns in a panel, several of which run at once.
import type { PanelInput } from '../../activities/turns/panel.js';
import type { Errand, Seat, Voice } from '../../domain/team/panel.js';
import { known } from '../../domain/run/state.js';
import type { SubIssueStatus } from '../../domain/team/team.js';
import { clip, oneLine } from '../../domain/text.js';
import { remedyFor, type TurnResult } from '../../domain/run/turn.js';
import type { LiveRun } from '../runtime/live-run.js';
import { attempt, troubleOf, untilHandoff, handleAgentFailure } from '../runtime/turns.js';

async function speak<Handoff>(
  run: LiveRun,
  seat: string,
  voice: Voice,
  activity: (input: PanelInput) => Promise<TurnResult<Handoff>>,
): Promise<TurnResult<Handoff>> {
  const { spec, state } = run;
  const outcome = await attempt(run, () => {
    const turn = (voice.turn ??= state.turn++);
    return activity({ spec, state, seat, voice: { ...voice, turn } });
  });
  Object.assign(voice, {
    turn: null,
    conversation: outcome.conversation,
    interrupted: 'failure' in outcome,
  });
  run.record(outcome);
  return outcome;
}

/** A panel cannot do without its lead, so a lead that keeps failing waits for a person. */
export async function leadTurn<Handoff>(
  run: LiveRun,
  activity: (input: PanelInput) => Promise<TurnResult<Handoff>>,
): Promise<Handoff> {
  const { lead } = known(run.state.panel, 'panel');
  const forget = () => (lead.conversation = null);
  const outcome = await untilHandoff(run, 'lead', () => speak(run, 'lead', lead, activity), forget);
  run.state.messagesGiven = outcome.told;
  return outcome.handoff;
}

export function showSeat(run: LiveRun, seat: Seat, state: SubIssueStatus['state']): void {
  const { key, title, brief } = seat;
  const index = known(run.state.panel, 'panel').seats.indexOf(seat);
  const none = { owns: [], after: [], stopConditions: [], reassigned: [], commit: null };
  run.crew.publish([{ key, title, index, state, acceptance: [clip(brief, 1000)], ...none }]);
}

/** A member that fails is prompted again, then replaced, and then left out: the others go on. */
export async function memberTurn(run: LiveRun, seat: Seat, errand: Errand): Promise<void> {
  const activity = (input: PanelInput) =>
    run.activities(`${seat.key}: ${errand}`).contribute({ ...input, errand });
  const forget = () => (seat.conversation = null);
  showSeat(run, seat, 'running');
  for (let retries = 0; ;) {
    const outcome = await speak(run, seat.key, seat, activity);
    if ('handoff' in outcome) {
      Object.assign(seat, {
        contribution: outcome.handoff,
        failure: null,
        done: [...seat.done, errand],
      });
      run.note('handoff', `${seat.key}: ${oneLine(outcome.handoff.summary, 300)}`);
      return showSeat(run, seat, 'done');
    }

    const trouble = troubleOf(run, 'panelist', outcome.failure);
    if (
      remedyFor(outcome.failure, { retries, ...run.spec.limits, now: Date.now() }).action === 'ask'
    ) {
      seat.failure = trouble;
      run.warn(`${seat.key} is left out. ${trouble}`);
      return showSeat(run, seat, 'failed');
    }
    if (outcome.failure.kind === 'other' && retries > 0) {
      forget();
      run.note('info', `${seat.key} is replaced, with the same assignment.`);
    }
    retries = await handleAgentFailure(run, 'panelist', outcome.failure, { retries, forget });
  }
}
