// What follows a round that did not end in a commit.
import { patched } from '@temporalio/workflow';
import { failsAsBefore, isBlocked, startNextRound, whyStuck } from '../../domain/run/rounds.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { known, type Round, type RunState } from '../../domain/run/state.js';
import { leads, type SentBack } from '../../domain/team/team.js';
import { hasUnread } from '../../domain/run/steering.js';
import type { LiveRun } from '../runtime/live-run.js';

export type Setback =
  /** The review, a check or a hook found something. */
  | { kind: 'failed' }
  /** The candidate is not worth judging. */
  | { kind: 'stuck'; reason: string }
  /** The files changed after they were judged. */
  | { kind: 'edited'; by: NonNullable<Round['editedBy']>; candidate: Checkpoint }
  /** The person said something that the implementer has not seen; `atGate`, to send the work back. */
  | { kind: 'message'; atGate?: true }
  /** At a start condition, a person sent a lead's plan back. */
  | { kind: 'replan' }
  /** A sub-issue's lead could not integrate it. */
  | ({ kind: 'sentBack' } & SentBack);

/** What a person has changed in the work checkout since the candidate was made. */
export async function editsAtGate(
  run: LiveRun,
): Promise<(Setback & { kind: 'edited' }) | undefined> {
  const { spec, state } = run;
  if (leads(state)) return undefined;
  const candidate = await run.perform(() => run.activities('Look for edits').checkpoint({ spec }));
  return candidate.tree === state.current.candidate?.tree
    ? undefined
    : { kind: 'edited', by: 'person', candidate };
}

/** Tries a stronger model, once, when one is configured. */
function escalate(run: LiveRun, reason: string): boolean {
  const { state, spec } = run;
  const stronger = Object.entries(spec.roles).flatMap(([role, { escalateTo }]) =>
    escalateTo ? `${escalateTo} as the ${role}` : [],
  );
  if (state.escalated || stronger.length === 0 || isBlocked(state.current)) return false;
  state.escalated = true;
  run.note('info', `${reason} Trying ${stronger.join(' and ')}.`);
  return true;
}

/** Asks what to do, and returns what is already known of the next round. */
async function askWhatNext(run: LiveRun, reason: string): Promise<Round> {
  const { spec, state } = run;
  const { choice, note } = await run.gates.ask('stuck', reason);
  if (state.round >= state.roundCap) state.roundCap = state.round + spec.limits.rounds;
  if (choice === 'replan') {
    state.approval = null;
    state.planFeedback = `The run got stuck. ${reason}${note ? `\nThe person says: ${note}` : ''}`;
    return {};
  }
  if (hasUnread(state) || isBlocked(state.current)) return {};

  // Edits with no word to the implementer are the person's own fix: judge them as they are.
  const { candidate } = (await editsAtGate(run)) ?? {};
  return candidate
    ? { implementation: state.current.implementation, candidate, editedBy: 'person' }
    : {};
}

/** Moves a sub-issue's finished change onto its lead's newer base, for its implementer to mend. */
async function moveToNewBase(run: LiveRun, sentBack: SentBack): Promise<void> {
  const { state } = run;
  const { commit } = known(state.current.committed, 'commit');
  const spec = { ...run.spec, base: sentBack.base };
  run.stage = 'implement';
  await run.perform(() => run.activities('Move to the new base').rebase({ spec, commit }));
  state.base = sentBack.base;
  state.baseline = null;
  if (state.team) state.team.disbanded = true;
  // It is no fault of this run's, so it uses up none of its rounds.
  state.roundCap += 1;
  state.requested = true;
  startNextRound(state, { sentBack });
}

function whyNotAgain(state: RunState): string | null {
  const repeated = failsAsBefore(state);
  return whyStuck(state) ?? (repeated && patched('check-fails-twice') ? repeated : null);
}

export async function recover(run: LiveRun, setback: Setback): Promise<void> {
  const { state } = run;
  if (setback.kind === 'sentBack') return moveToNewBase(run, setback);
  const byPerson =
    setback.kind === 'message' || (setback.kind === 'edited' && setback.by === 'person');
  const reason = setback.kind === 'stuck' ? setback.reason : byPerson ? null : whyNotAgain(state);
  const { implementation } = state.current;

  let next: Round =
    setback.kind === 'edited'
      ? { implementation, candidate: setback.candidate, editedBy: setback.by }
      : {};
  const asks = reason !== null && !escalate(run, reason);
  if (asks) next = await askWhatNext(run, reason);
  state.requested = byPerson || asks;
  startNextRound(state, next);
}
