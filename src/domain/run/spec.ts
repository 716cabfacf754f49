import type { Check, Command } from '../verdicts/check.js';
import type { ProofSettings } from '../verdicts/proof.js';
import type { AgentSpec, Role } from './turns/role.js';
import type { StopCondition } from '../gates/stop-condition.js';
import type { CommitStyle } from '../handoffs/commit-style.js';
import type { ForgeChoice, ForgeSpec, RepoName } from '../forge/forge.js';
import type { Attachment } from './turns/attachments.js';
import type { EquipmentSpec } from '../equipment/grants.js';
import type { Recipe } from './recipe.js';
import type { PanelSpec } from '../team/panel.js';
import type { SandboxSpec } from '../sandbox/sandbox.js';
import type { Follows } from '../follow-up/follows.js';

/** A snapshot commit, with the tree that verdicts name. */
export interface Checkpoint {
  commit: string;
  tree: string;
}

/** A repository that each host mirrors for itself. */
export interface Remote {
  url: string;
  /** The git URL to which checkpoints are pushed. Without one, the run cannot leave its host. */
  checkpoints: string | null;
  /** Whose commit it is. */
  author: { name: string; email: string };
}

/** A host's right to a run and its sub-issues. A higher epoch fences every lower one out. */
export interface Lease {
  host: string;
  epoch: number;
  /** The host's home, in which the checkouts are. */
  home: string;
  /** Absent from a host of the first release, which must be sent each input whole. */
  keepsInputs?: true;
  /** Absent from a host that has neither the proof nor the tester. */
  proves?: true;
}

export interface RepoSpec {
  /** The user's checkout, which is only ever read. */
  root: string;
  /** The git directory that all the repository's worktrees share. */
  gitDir: string;
  /** The folder in which the command was typed, relative to `root`; `.` for the root. */
  startDir: string;
  /** With this, `root` and `gitDir` are the URL, until a host puts its own mirror in their place. */
  remote?: Remote;
  /**
   * In an eval, `gitDir` is a copy with only the past, and `root` gives only ignored files and tools.
   * These folders, `root` among them, hold what came later. `programs` are the agents' own files in them.
   */
  later?: { folders: string[]; programs: string[] };
}

export interface RoleConfig {
  agent: AgentSpec;
  model: string | null;
  /** A stronger model, tried before the run is called stuck. */
  escalateTo: string | null;
}

export interface AttemptsSpec {
  /** One for each attempt. */
  implementers: RoleConfig[];
  /** How long the others may go on once the first has finished. Null for the usual rule. */
  waitMs: number | null;
}

export const PLAN_APPROVALS = ['lead', 'human', 'none'] as const;
export type PlanApproval = (typeof PLAN_APPROVALS)[number];

export interface NotifySpec {
  desktop: boolean;
  webhook: boolean;
  command: string | null;
  /** How long a gate may stay open before its one reminder. */
  remindMs: number | null;
}

/** What makes a run a sub-issue or an attempt. */
export interface Parent {
  id: string;
  key: string;
  depth: number;
  /** The lead's, for the lead role alone. */
  goal: string;
  /** What it owns, and what each lead above it owns. A change must lie within all. */
  scopes: string[][];
  commitStyle: CommitStyle;
  /** Whether a person has already chosen to go on though set-up fails. */
  setupWaived: boolean;
  /** The same for checks that cannot run. */
  waivedChecks?: string[];
  /** What the plans of the leads above it let change. */
  mayChange?: string[];
}

export const REQUIRED_GRADES = ['tested', 'proved'] as const;

/** A change that was made elsewhere, for the judges. */
export interface VerifySpec {
  /** What it is, for the person. */
  label: string;
  /** The merge base. Only in a panel does it differ from the run's base. */
  base: Checkpoint;
  candidate: Checkpoint;
  /** The lowest grade that passes. */
  require?: (typeof REQUIRED_GRADES)[number];
}

/** One way to do every task of an eval. */
export interface Arm {
  /** As the person typed it. */
  name: string;
  /** In which its runs differ from the eval's own spec. */
  spec: Pick<RunSpec, 'roles' | 'recipe' | 'attempts'>;
}

export interface EvalSpec {
  tasks: number;
  arms: Arm[];
  /** For all trials together. The spec's own limits are each trial's. */
  budget: { usd: number | null; tokens: number | null };
  /** The user's git directory, which is only read. The spec's own is where the checks run. */
  source: string;
  /** Where the issues are. */
  forge?: { choice?: ForgeChoice; repo: RepoName };
  /** What each of the person's earlier runs cost, in dollars. */
  pastRuns?: { count: number; median: number; most: number };
}

/** What makes a run one arm's try at an eval's task. Its sub-runs have it too. */
export interface TrialSpec {
  eval: string;
  /** The trial's own id. */
  id: string;
}

/** Everything that is decided when a run starts. Nothing in it changes, and nothing is secret. */
export interface RunSpec {
  id: string;
  /** `blob` holds the whole of a long task, and `text` its beginning. */
  task: { text: string; blob: string | null };
  repo: RepoSpec;
  base: Checkpoint;
  branch: string;
  /** Names the branches of sub-issues too. */
  branchPattern?: string;
  /** The local branch that the run started from, on which `land` puts it. */
  onto?: string;
  roles: Record<Role, RoleConfig>;
  equipment?: EquipmentSpec;
  /** Null when it is to be detected. */
  setup: Command[] | null;
  /** Whether an install's files may come from the home's store. */
  reusesSetup?: boolean;
  /** Null when they are to be detected; empty accepts an unverified result. */
  checks: Check[] | null;
  copy: string[];
  /** Absent from a run that an earlier release started, which is not confined. */
  sandbox?: SandboxSpec;
  reviewItems: string[];
  stopConditions: StopCondition[];
  sequential: boolean;
  recipe?: Recipe;
  /** Present when the recipe has that judge. */
  proof?: ProofSettings;
  /** Approves the first plan, with each question's default. */
  approveFirstPlan: boolean;
  /** Asks the planner for sub-issues. */
  split: boolean;
  team: { parallel: number; planApproval: PlanApproval; confirmClose: boolean };
  parent: Parent | null;
  panel: PanelSpec | null;
  /** Each is absent from a run that has no use for it. */
  attachments?: Attachment[];
  /** With --dirty, the person's files as the branch's first run took them. */
  uncommitted?: Checkpoint;
  attempts?: AttemptsSpec;
  /** For one of those attempts, its number. */
  attempt?: number;
  verify?: VerifySpec;
  follows?: Follows;
  eval?: EvalSpec;
  trial?: TrialSpec;
  github?: ForgeSpec;
  notify?: NotifySpec;
  /** Null on the embedded server, which has one host. `near` is the host to ask first. */
  fleet: { near: string | null } | null;
  /** Removes the work checkout once the run is done. */
  closeWhenDone: boolean;
  limits: {
    rounds: number;
    budgetUsd: number | null;
    budgetTokens: number | null;
    freeDiskBytes: number;
    idleMs: number;
    hooksMs: number;
    backoffMs: number;
    checkpointMs: number;
    /** Continues as new past this many events, and not only when Temporal suggests it. */
    historyEvents?: number;
  };
  startedAt: string;
}

export const branchOf = (runId: string, pattern = 'quintet/{id}') =>
  pattern.replaceAll('{id}', runId);

export const isSubIssue = ({ parent, attempt }: RunSpec) => parent !== null && !attempt;

/** Whether its work checkout begins with the person's uncommitted edits. A follow-up's does not. */
export const startsDirty = ({ uncommitted, follows }: RunSpec) => Boolean(uncommitted && !follows);
