// Takes a person's words to the agents, and reports those that reach none.
import { patched } from '@temporalio/workflow';
import type { Answer, Gate } from '../../domain/gates/gate.js';
import { leads } from '../../domain/team/team.js';
import { firstOf } from '../../domain/text.js';
import { hasUnread, readerOf, undeliveredIn, withAnswers } from '../../domain/run/steering.js';
import type { LiveRun } from './live-run.js';

const REPORTED = 10;

/** False only while replaying what a build did that let some of a person's words go unread. */
export const deliversEveryWord = () => patched('every-word-delivered');

/** Every later turn gets it, and a turn under way does if it can. */
export function sendMessage(run: LiveRun, text: string, by: string): void {
  const { spec, state, stage, crew } = run;
  state.messages.push(text);
  if (deliversEveryWord()) run.edits.expect();
  if (stage === 'delegate') {
    crew.forward('tell', { text, by, fromLead: true });
    if (!deliversEveryWord() && crew.canStillListen()) state.messagesGiven = state.messages.length;
  } else if (run.busy) {
    // If this fails, the message still reaches the next turn.
    const input = { spec, index: state.messages.length - 1, text };
    run.track('background', () => run.activities('Pass a message on').relay(input)).catch(() => {});
  }
}

/** The choices whose notes were messages before `deliversEveryWord`. */
function wasPassedOn({ state }: LiveRun, { kind, choices }: Gate, choice: string): boolean {
  if (kind === 'stuck') return choice === 'continue' && choices.includes('replan') && !leads(state);
  return ['reassign', 'refuse', 'repair', 'revise'].includes(choice);
}

/** The one way on for what a person says at a gate, whatever its kind and their choice. */
export function deliverAnswer(run: LiveRun, gate: Gate, answer: Answer): void {
  const { state } = run;
  const { choice, note, answers, by } = answer;
  if (gate.questions) state.answered = withAnswers(state.answered, gate.questions, answers);
  // A branch's name is no word to an agent.
  if (!note || choice === 'rename') return;

  const condition = state.conditions.find(({ id }) => id === gate.id);
  const text = condition
    ? `On the condition "${condition.text}" (${condition.id}), which stays open: ${note}`
    : note;
  const reader = readerOf(gate, choice, state);
  if (reader === 'planner') {
    state.revisionNotes.push(text);
  } else if (!deliversEveryWord()) {
    if (wasPassedOn(run, gate, choice)) state.messages.push(text);
  } else if (reader === 'nobody') {
    (state.undelivered ??= []).push(`With ${choice} at ${gate.id}: ${text}`);
  } else if (choice === 'abort' || choice === 'reject') {
    // It waits in the state, for `resume`.
    state.messages.push(text);
  } else {
    sendMessage(run, text, by);
  }
}

/** Messages that only a dropped sub-issue was given are reported, and start no other. */
export function giveUpOnDropped({ state, crew }: LiveRun): void {
  const told = crew.members.map(({ state: how, started }) =>
    how === 'dropped' ? (started?.told ?? 0) : 0,
  );
  const lost = state.messages.slice(state.messagesGiven, Math.max(0, ...told));
  if (lost.length === 0 || !deliversEveryWord()) return;
  (state.undelivered ??= []).push(...lost);
  state.messagesGiven += lost.length;
}

/** Whether a message waits that the run must deliver before it goes on. */
export const owesDelivery = ({ state }: LiveRun) => hasUnread(state) && deliversEveryWord();

/** For a run that is over for good, and has no result to say it in. */
export function warnOfUndelivered(run: LiveRun): void {
  const lines = undeliveredIn(run.state);
  if (lines.length === 0 || !deliversEveryWord()) return;
  for (const line of firstOf(lines, REPORTED)) run.warn(line);
}
