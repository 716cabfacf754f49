// What a lead knows of its sub-issues.
import type { AttemptVerdicts, AttemptWork } from '../attempts/state.js';
import type { IssueRef } from '../forge/forge.js';
import { ticketOf } from '../forge/tickets.js';
import type { BaselineSummary } from '../run/checkout.js';
import { covers } from './globs.js';
import type { SubIssue } from '../handoffs/handoffs.js';
import type { Checkpoint, RunSpec } from '../run/spec.js';
import type { PlanningState } from '../run/progress/planning.js';
import { addedConditions, type StopCondition } from '../gates/stop-condition.js';
import { clip } from '../text.js';
import type { UsageByRole } from '../run/turns/usage.js';
import type { Doubt } from '../verdicts/proof.js';
import type { CheckVerdict } from '../verdicts/verification.js';

export type MemberState =
  | 'pending'
  | 'running'
  /** At a gate, or paused. */
  | 'waiting'
  /** Committed, and in the queue to be integrated. */
  | 'ready'
  | 'integrated'
  /** A panelist that has handed off. */
  | 'done'
  | 'failed'
  | 'dropped'
  /** A prerequisite was dropped. */
  | 'blocked';

/** A sub-issue as its lead's status shows it. */
export interface SubIssueStatus extends Pick<
  SubIssue,
  'key' | 'title' | 'owns' | 'after' | 'acceptance'
> {
  /** Its place in the graph. */
  index: number;
  state: MemberState;
  stopConditions: StopCondition[];
  /** Paths outside `owns` that a person has given it. */
  reassigned: string[];
  /** Its commit on the lead's branch. */
  commit: string | null;
  /** The URL of its latest report on the forge. */
  report?: string;
}

export interface Member extends SubIssueStatus {
  /** Of its last start. */
  started: {
    base: Checkpoint;
    at: string;
    execution: string;
    attempts: number;
    /** How many of its lead's messages it is known to have. */
    told?: number;
    /** The messages, told to it alone, that its implementer had not seen when it ended. */
    unread?: string[];
  } | null;
  offer: Offer | null;
  usage: UsageByRole;
}

/** A child's finished work. */
export interface Offer {
  commit: string;
  message: string;
  summary: string;
  unresolved: string[];
  /** The tests of its tester's that are still red. */
  doubts?: Doubt[];
  /** Its own sub-issues that were never done, at any depth. */
  missing: { dropped: string[]; blocked: string[] };
  /** The issues on the forge that it completes. */
  finished?: IssueRef[];
}

export interface Team {
  /** The tip of the lead's branch. */
  head: Checkpoint;
  members: Member[];
  /** True once the lead's own lead has sent the result back, to be mended as one change. */
  disbanded: boolean;
}

/** Why a child's work could not be integrated. */
export interface SentBack {
  base: Checkpoint;
  conflicts: string[];
  checks: CheckVerdict[];
}

/** Keeps the turns of a start with no saved state apart from the receipts of those before it. */
export const TURNS_PER_START = 1000;

/** The gates that are about the whole run, and not about the attempt that meets them. */
const PASSED_UP = ['stop_condition', 'sandbox', 'disk', 'host'] as const;

export const isPassedUp = (kind: string): kind is PassedUp['kind'] =>
  PASSED_UP.some((each) => each === kind);

/** An attempt's question, for its run to put to the person. */
export interface PassedUp {
  kind: (typeof PASSED_UP)[number];
  text: string;
  choices: string[];
  stopId?: string;
  /** How many of the person's messages its implementer has had. */
  told: number;
}

export type ChildReport = { key: string; usage: Member['usage'] } & (
  | { kind: 'started' | 'waiting' | 'running' | 'asks' }
  | { kind: 'ended'; unread?: string[] }
  /** A person has stepped in since it was ready, so it wants its offer back. */
  | { kind: 'withdraws' }
  /** Its work is integrated, and its last report waits for the forge. */
  | { kind: 'delayed' }
  | { kind: 'cleared'; condition: StopCondition }
  | { kind: 'reassigned'; paths: string[] }
  | { kind: 'reported'; url: string }
  | { kind: 'ready'; offer: Offer }
  /** Only an attempt sends these. */
  | { kind: 'needsBaseline' }
  | { kind: 'needsPlan'; why: string }
  | { kind: 'question'; question: PassedUp }
  | { kind: 'finished'; work: AttemptWork; verdicts: AttemptVerdicts }
);

export type LeadReply =
  | { kind: 'go' }
  | { kind: 'baseline'; baseline: BaselineSummary | null }
  | { kind: 'answer'; choice: string }
  | { kind: 'integrated' }
  | ({ kind: 'sentBack' } & SentBack)
  /** The offer was not tried. `messages` are those of the lead's that it may lack. */
  | { kind: 'returned'; messages: string[] };

export function leads(
  { plan, approval }: Pick<PlanningState, 'plan' | 'approval'>,
  team: Team | null,
): boolean {
  return approval !== null && (plan?.subIssues.length ?? 0) > 0 && !team?.disbanded;
}

/** Those of its issue on the forge keep their ids, and no new plan can drop them. */
export function stopConditionsOf({ github }: RunSpec, subIssue: SubIssue): StopCondition[] {
  const written = (github && ticketOf(github, undefined, subIssue.key)?.conditions) ?? [];
  const kept = written.map((condition) => ({ ...condition, cleared: null }));
  return [...kept, ...addedConditions(kept, subIssue.stopConditions)];
}

export function newMember(lead: RunSpec, subIssue: SubIssue, index: number): Member {
  const { key, title, owns, after } = subIssue;
  const stopConditions = stopConditionsOf(lead, subIssue);
  const unstarted = { reassigned: [], commit: null, started: null, offer: null, usage: {} };
  const acceptance = subIssue.acceptance.slice(0, 10).map((fact) => clip(fact, 200));
  return {
    key,
    title,
    owns,
    after,
    acceptance,
    index,
    state: 'pending',
    stopConditions,
    ...unstarted,
  };
}

/** The lead's own gates, each of which holds back one sub-issue. */
export function startConditionsOf({ key, startConditions }: SubIssue): StopCondition[] {
  return startConditions.map((text, index) => ({
    id: `${key}-start-${index + 1}`,
    text,
    cleared: null,
    holds: key,
  }));
}

/** Those of `paths` that a child may not change. A sub-issue with no `owns` may change anything. */
export function outsideScope(spec: RunSpec, reassigned: string[], paths: string[]): string[] {
  const scopes = spec.parent?.scopes ?? [];
  return paths.filter(
    (path) =>
      !reassigned.some((given) => given === path || covers(given, path)) &&
      !scopes.every((globs) => globs.some((glob) => covers(glob, path))),
  );
}
