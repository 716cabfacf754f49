// What an attempt does in the place of opening a gate.
import { ApplicationFailure } from '@temporalio/workflow';
import type { RunState } from '../../domain/run/state.js';
import { isPassedUp } from '../../domain/team/team.js';
import type { Relay } from '../runtime/person/gates.js';
import type { LeadLink } from '../team/lead-link.js';

/** A question about the whole run goes to its person. Any other ends the attempt. */
export function relayTo(lead: LeadLink, snapshot: () => RunState): Relay {
  return async (kind, text, choices) => {
    if (!isPassedUp(kind)) throw ApplicationFailure.nonRetryable(text);
    const { current, messagesGiven: told } = snapshot();
    const stop = kind === 'stop_condition' ? current.stoppedAt : undefined;
    const question = { kind, text: stop?.situation ?? text, choices, stopId: stop?.id, told };
    const { choice } = await lead.ask({ kind: 'question', question }, ['answer']);
    // The run took it for running when it answered, so one that is paused must say so again.
    lead.standing = 'running';
    return { choice, note: null, answers: {}, by: 'the run' };
  };
}
