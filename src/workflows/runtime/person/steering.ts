// Keeps what a person has said and cleared, takes it to the agents, and reports what reaches none.
import { withAnswers } from '../../../domain/gates/answers.js';
import type { Answer, Gate } from '../../../domain/gates/gate.js';
import { addedConditions, type StopCondition } from '../../../domain/gates/stop-condition.js';
import { pick } from '../../../domain/pick.js';
import {
  readerOf,
  type SteeringState,
  undeliveredIn,
  unreadMessages,
} from '../../../domain/run/progress/steering.js';
import { leads } from '../../../domain/team/team.js';
import { firstOf } from '../../../domain/text.js';
import { isCurrent } from '../../format-1.js';
import type { Core } from '../core.js';

const REPORTED = 10;
const LISTENING = ['pending', 'running', 'waiting', 'failed'];

export class Steering {
  private readonly own: SteeringState;

  constructor(
    saved: SteeringState,
    private readonly run: Omit<Core, 'gates' | 'perform'>,
  ) {
    this.own = {
      ...pick(saved, ['conditions', 'messages', 'messagesGiven', 'revisionNotes', 'answered']),
      ...pick(saved, ['undelivered', 'unreadDecisions', 'reassigned']),
    };
  }

  get state(): Readonly<SteeringState> {
    return this.own;
  }

  get hasUnread(): boolean {
    return unreadMessages(this.own).length > 0;
  }

  /** Whether a message waits that the run must deliver before it goes on. */
  get owesDelivery(): boolean {
    return this.hasUnread && isCurrent();
  }

  /** The first `count` messages have reached an agent that can act on them. */
  markGiven(count = this.own.messages.length): void {
    this.own.messagesGiven = count;
  }

  markDecisionsRead(): void {
    this.own.unreadDecisions = undefined;
  }

  /** Every later turn gets it, and a turn under way does if it can. */
  send(text: string, by: string): void {
    const { spec, snapshot, journal, pace, activities, edits, children } = this.run;
    const index = this.own.messages.push(text) - 1;
    if (isCurrent()) edits.expected = true;
    if (spec().attempts) children.forward('tell', { text, by, fromLead: true });
    if (journal.stage === 'delegate') {
      children.forward('tell', { text, by, fromLead: true });
      const listening = snapshot().team?.members.some(({ state }) => LISTENING.includes(state));
      if (!isCurrent() && listening) this.markGiven();
    } else if (pace.busy) {
      const relay = () => activities('Pass a message on').relay({ spec: spec(), index, text });
      // If this fails, the message still reaches the next turn.
      pace.track('background', relay).catch(() => {});
    }
  }

  /** Passes on the note that came with an answer, for every kind of gate and every choice. */
  takeAnswer(gate: Gate, { choice, note, answers, by }: Answer): void {
    const { own } = this;
    if (gate.questions) own.answered = withAnswers(own.answered, gate.questions, answers);
    // This note is a branch's name, and not a message for an agent.
    if (!note || choice === 'rename') return;

    const condition = own.conditions.find(({ id }) => id === gate.id);
    const text = condition
      ? `On the condition "${condition.text}" (${condition.id}), which stays open: ${note}`
      : note;
    const hasCandidate = Boolean(this.run.snapshot().current.candidate);
    const reader = readerOf(gate, choice, { conditions: own.conditions, hasCandidate });
    if (reader === 'planner') {
      own.revisionNotes.push(text);
    } else if (!isCurrent()) {
      if (this.wasMessageInFormat1(gate, choice)) own.messages.push(text);
    } else if (reader === 'nobody') {
      (own.undelivered ??= []).push(`With ${choice} at ${gate.id}: ${text}`);
    } else if (choice === 'abort' || choice === 'reject') {
      // It waits in the state, for `resume`.
      own.messages.push(text);
    } else {
      this.send(text, by);
    }
  }

  /** Reports the unread among the first `count` messages, which only a dropped sub-issue was given. */
  giveUpOn(count: number): void {
    const lost = this.own.messages.slice(this.own.messagesGiven, count);
    if (lost.length === 0 || !isCurrent()) return;
    (this.own.undelivered ??= []).push(...lost);
    this.markGiven(count);
  }

  /** For a run that is over for good, and has no result to say it in. */
  warnOfUndelivered(): void {
    const lines = undeliveredIn(this.own, this.run.snapshot().team);
    if (lines.length === 0 || !isCurrent()) return;
    for (const line of firstOf(lines, REPORTED)) this.run.journal.warn(line);
  }

  addConditions(texts: string[]): void {
    this.own.conditions.push(...addedConditions(this.own.conditions, texts));
  }

  /** Replaces those that hold a sub-issue back. A decision holds only for the very words that were cleared. */
  setStartConditions(key: string, fresh: StopCondition[]): void {
    const { conditions } = this.own;
    const kept = fresh.map(
      (each) => conditions.find(({ id, text }) => id === each.id && text === each.text) ?? each,
    );
    this.own.conditions = [...conditions.filter(({ holds }) => holds !== key), ...kept];
  }

  clear(condition: StopCondition, decision: string, by: string): void {
    condition.cleared = { decision, by, at: new Date().toISOString() };
    this.run.lead?.report({ kind: 'cleared', condition });
    if (condition.holds) return;
    (this.own.unreadDecisions ??= []).push(condition.id);
    this.run.children.passOnDecision(condition, decision, by);
  }

  /** Lets this sub-issue change paths that it does not own. */
  grant(paths: string[]): void {
    this.own.reassigned.push(...paths);
    this.run.lead?.report({ kind: 'reassigned', paths });
  }

  private wasMessageInFormat1({ kind, choices }: Gate, choice: string): boolean {
    if (kind !== 'stuck') return ['reassign', 'refuse', 'repair', 'revise'].includes(choice);
    const state = this.run.snapshot();
    return choice === 'continue' && choices.includes('replan') && !leads(state, state.team);
  }
}
