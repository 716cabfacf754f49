// The names and arguments by which the outside world reaches a run.

import type { StopCondition } from '../domain/gates/stop-condition.js';
import type { SubIssueStatus } from '../domain/team/team.js';

export const RUN_WORKFLOW = 'run';
export const PANEL_WORKFLOW = 'panel';
export const VERIFY_WORKFLOW = 'verify';
export const EVAL_WORKFLOW = 'evaluate';
export const INTAKE_WORKFLOW = 'intake';
export const LANDING_WORKFLOW = 'landing';
export const PULL_WATCHER_WORKFLOW = 'pullWatcher';
export const STOP_WATCHING_SIGNAL = 'stopWatching';
/** Takes a `LandingRequest`. */
export const ENQUEUE_SIGNAL = 'enqueue';
/** Takes the id of a branch's first run. */
export const WITHDRAW_SIGNAL = 'withdraw';
export const TASK_QUEUE = 'quintet';
/** Polled by a host only while it has room for another run. */
export const CLAIMS_QUEUE = 'quintet-claims';
export const hostQueue = (host: string) => `quintet-host-${host}`;

export interface Signals {
  approvePlan: { revision: number; answers?: Record<string, string>; note?: string };
  revisePlan: { revision: number; feedback: string; answers?: Record<string, string> };
  rejectPlan: { revision: number };
  clearStopCondition: { id: string; decision: string };
  answerGate: { gate: string; choice: string; note?: string; answers?: Record<string, string> };
  tell: { text: string };
  takeAttempt: { attempt: number };
  pause: { takeover?: true };
  resume: object;
}

/** What any signal may add to its argument. */
export interface Sender {
  /** Who decided, for the record. */
  by?: string;
  /** Repeated in the event that takes or ignores the signal. */
  request?: string;
}

/** By the signal's name. Temporal's UI shows the description. */
export type SignalHandlers = Record<
  string,
  [description: string, handle: (argument: never) => void | Promise<void>]
>;

/** Gives the run's `{spec, state}`. It needs a worker, so only `resume` uses it. */
export const STATE_QUERY = 'state';

/** With its key, the name of the memo entry in which a lead publishes a sub-issue. */
export const SUB_ISSUE_MEMO = 'subIssue:';

export function subIssuesIn(memo: Record<string, unknown>): SubIssueStatus[] {
  return Object.entries(memo)
    .flatMap(([name, value]) => (name.startsWith(SUB_ISSUE_MEMO) ? (value as SubIssueStatus) : []))
    .sort((a, b) => a.index - b.index);
}

/** A run's sub-issues or attempts, for those who only pass something on to them. */
export interface Children {
  has(runId: string): boolean;
  /** Signals every one that is alive. */
  forward(signal: string, argument: object): void;
  /** Tells them of a stop condition that the person has cleared. */
  passOnDecision(condition: StopCondition, decision: string, by: string): void;
}
