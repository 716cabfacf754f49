// All that a run knows. It is plain data, so that a cancelled or failed run can be started from it.
import type { Check, Command } from '../verdicts/check.js';
import type { CommitStyle } from '../handoffs/commit-style.js';
import type { GateKind } from '../gates/gate.js';
import type { Exploration, Finding, Implementation, Plan, Review } from '../handoffs/handoffs.js';
import { type Role, ROLES } from './role.js';
import type { Checkpoint, RunSpec } from './spec.js';
import type { StopCondition } from '../gates/stop-condition.js';
import { addUsage, NO_USAGE, type Usage } from './usage.js';
import type { CheckVerdict, Verification } from '../verdicts/verification.js';
import type { SentBack, Team } from '../team/team.js';
import type { Lease } from './fleet.js';
import type { Panel } from '../team/panel.js';
import { type ForgeState, newForgeState } from '../forge/forge.js';

/** What was found in the repository at the base commit, before any agent ran. */
export interface Project {
  worktree: string;
  setup: Command[];
  checks: Check[];
  commitStyle: CommitStyle;
}

export interface BaselineSummary {
  /** Checks that are red at the base, with the first of their red tests. */
  red: { name: string; tests: string[] }[];
  /** Those that cannot run at all. */
  unable?: CheckVerdict[];
}

export interface Round {
  /** The stop condition that the implementer has reached. */
  stoppedAt?: { id: string; situation: string };
  implementation?: Implementation;
  candidate?: Checkpoint;
  /** Who made the candidate, when it was not the implementer. */
  editedBy?: 'person' | 'hook';
  review?: Review & { tree: string };
  verification?: Verification;
  /** Why the lead returned the last candidate. */
  sentBack?: SentBack;
  /** Files outside a sub-issue's own, and whether the implementer insists on them. */
  trespass?: { paths: string[]; why: string | null; refused: boolean };
  committed?: Committed;
  /** What a person decided about the checks that could not verify the candidate. */
  unverified?: 'accept' | 'repair';
  hookFailure?: CheckVerdict;
}

/** What a replacement reviewer needs to know of a past round. */
export interface Exchange {
  round: number;
  fixes: Implementation['fixes'];
  verdict: Review['verdict'];
  findings: Finding[];
  rulings: Review['rulings'];
  nits: string[];
  /** The checks and hooks that failed in that round. */
  failed: string[];
}

export interface DiffStat {
  files: number;
  insertions: number;
  deletions: number;
}

export interface Committed {
  commit: string;
  subject: string;
  message: string;
  stat: DiffStat;
}

export interface Answered {
  question: string;
  answer: string;
}

export interface RunState {
  /** A sub-issue's base moves when its lead sends it back. */
  base: Checkpoint;
  lease: Lease | null;
  team: Team | null;
  panel: Panel | null;
  github?: ForgeState;
  /** The ids of the teammates' messages that are in the run's story. */
  lettersNoted: string[];
  /** Paths outside `owns` that a person has given this sub-issue. */
  reassigned: string[];
  /** The name that a person gave the branch, when a hook refused the spec's. */
  branch?: string;
  /** The commit that this run last put on its branch. */
  branchAt: string | null;
  project: Project | null;
  /** `waived`: it failed at the base, and a person chose to go on unverified. */
  setup: 'pending' | 'done' | 'waived';
  baseline: BaselineSummary | null;
  /** How often a person had the checks tried again; each try takes a new baseline. */
  checkRetries: number;
  /** Checks that cannot run at the base, and that a person chose to go on without. */
  waivedChecks?: string[];
  exploration: Exploration | null;

  plan: Plan | null;
  planRevision: number;
  /** Why the plan is being made again. */
  planFeedback: string | null;
  /** What the person said of earlier revisions. */
  revisionNotes: string[];
  /** What the person answered to the questions of any revision. */
  answered?: Answered[];
  /** How many plans the lead role has refused. */
  leadRefusals: number;
  /** `assumed`: a default that no person saw. */
  approval: {
    by: string;
    answers: { question: string; answer: string; assumed: boolean }[];
  } | null;
  conditions: StopCondition[];
  /** What the person told the run, and how many of those the implementer has been given. */
  messages: string[];
  messagesGiven: number;
  /** What the person said with a choice that no turn follows. */
  undelivered?: string[];
  /** The stop conditions that were cleared after the implementer's last turn began. */
  unreadDecisions?: string[];
  /** The time, in a reader's turn, from which a person may have edited the work checkout. */
  editable?: { turn: number; since: number };

  round: number;
  roundCap: number;
  current: Round;
  /** The last round that was judged. */
  previous: Round | null;
  exchanges: Exchange[];
  /** Tests that no longer run, with the reviewer's consent. */
  excusedTests: string[];
  /** Whether this round was asked for by a person, who may want the same tree judged again. */
  requested: boolean;
  escalated: boolean;

  /** The number of the next turn. */
  turn: number;
  /** Whether the last turn ended without a hand-off. */
  interrupted: boolean;
  conversations: Partial<Record<Role, string>>;
  usage: Partial<Record<Role, Usage>>;
  budgetUsd: number | null;
  budgetTokens: number | null;

  gatesOpened: Partial<Record<GateKind, number>>;
  /** Things that went wrong on the way and that the person should hear of. */
  warnings: string[];
  result: Committed | null;
}

/** The workflow's argument. A resumed run carries the state of the execution before it. */
export interface RunInput {
  spec: RunSpec;
  /** A plan that a person wrote, as a graph of sub-issues. */
  plan?: Plan;
  /** What a sub-issue's lead was told before it started. */
  messages?: string[];
  /** A sub-issue starts on its lead's host. */
  lease?: Lease;
  resumed?: { state: RunState; execution: string };
}

export function initialState({ spec, plan, messages = [], resumed }: RunInput): RunState {
  if (resumed) return resumed.state;
  return {
    base: spec.base,
    lease: null,
    team: null,
    panel: null,
    lettersNoted: [],
    reassigned: [],
    branchAt: null,
    project: null,
    setup: 'pending',
    baseline: null,
    checkRetries: 0,
    exploration: null,
    plan: plan ?? null,
    planRevision: plan ? 1 : 0,
    leadRefusals: 0,
    planFeedback: null,
    revisionNotes: [],
    approval: null,
    conditions: spec.stopConditions.map((condition) => ({ ...condition })),
    messages,
    messagesGiven: 0,
    round: 0,
    roundCap: spec.limits.rounds,
    current: {},
    previous: null,
    exchanges: [],
    excusedTests: [],
    requested: false,
    escalated: false,
    turn: 1,
    interrupted: false,
    conversations: {},
    usage: {},
    budgetUsd: spec.limits.budgetUsd,
    budgetTokens: spec.limits.budgetTokens,
    gatesOpened: {},
    warnings: [],
    result: null,
  };
}

export function forgeStateOf(state: RunState): ForgeState {
  return (state.github ??= newForgeState());
}

/** Of the run and all its sub-issues. */
export function usageByRole({ usage, team }: RunState): RunState['usage'] {
  const all = [usage, ...(team?.members ?? []).map((member) => member.usage)];
  return Object.fromEntries(
    ROLES.flatMap((role) => {
      const parts = all.flatMap((each) => each[role] ?? []);
      return parts.length > 0 ? [[role, parts.reduce(addUsage, NO_USAGE)]] : [];
    }),
  );
}

export function totalUsage(state: RunState): Usage {
  return Object.values(usageByRole(state)).reduce(addUsage, NO_USAGE);
}

/** For what an earlier stage has made. It can only be missing through a bug in the process. */
export function known<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`The run has no ${what} yet.`);
  return value;
}
