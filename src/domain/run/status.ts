// What a run publishes about itself. It lives in the workflow's memo, so reading needs no worker.
import type { Explanation } from '../errors.js';
import type { Gate } from '../gates/gate.js';
import { type ForgeStatus, forgeStatus } from '../forge/forge.js';
import type { RunSpec } from './spec.js';
import type { Stage } from './stage.js';
import type { RunState } from './state.js';
import type { StopCondition } from '../gates/stop-condition.js';
import { oneLine, shellWord } from '../text.js';
import { totalUsage, type Usage, type UsageByRole, usageByRole } from './turns/usage.js';
import type { CheckVerdict, SortedTests } from '../verdicts/verification.js';
import type { GradedProof } from '../verdicts/proof.js';
import { gradedProof } from './progress/doubts.js';
import { hasJudge } from './recipe.js';
import { resultOf, type RunResult } from './result.js';
import { type Verifies, verifiesOf, verifyResultOf } from './verifying.js';
import type { SubIssueStatus } from '../team/team.js';
import type { Template } from '../team/panel.js';
import type { SandboxStatus } from '../sandbox/sandbox.js';
import { knownSandboxStatus } from '../sandbox/status.js';
import type { Behind, Delivery } from '../landing/delivery.js';
import type { Removed } from '../upkeep/retention.js';
import { attemptsStatus } from '../attempts/state.js';
import type { AttemptsStatus } from '../attempts/status.js';
import type { Needed } from '../eval/eval.js';
import { evalReportOf } from '../eval/report.js';
import type { EvalReport } from '../eval/schema.js';

export type Ending = 'done' | 'failed' | 'rejected' | 'cancelled';

/** Where the workflow stands at this moment. */
export interface Position {
  state: 'running' | 'waiting' | 'paused' | Ending;
  /** Told to pause, and `running` until what is under way has finished. */
  pausing?: true;
  stage: Stage;
  gates: Gate[];
  /** When a run that waits for a usage limit or a retry goes on by itself. */
  waitingUntil: string | null;
  /** Why it failed. */
  error: string | null;
}

export interface RunStatus extends Position {
  id: string;
  /** The plan's one line; before that, the task's first. */
  description: string;
  repo: string;
  /** The git directory that holds the checkpoints, unless `repo` is a URL. */
  gitDir?: string;
  /** Why a failed or cancelled run cannot be resumed as things are. The client fills it in. */
  lost?: string;
  /** Why a sub-issue that failed or was cancelled cannot be resumed by itself. The client fills it in. */
  givenUp?: string;
  base: string;
  branch: string;
  worktree: string | null;
  /** In a fleet, the host that holds the checkouts; null until one has room. */
  host: string | null;
  /** The git URL that holds the checkpoints, and the branch as `refs/quintet/<id>/branch`. */
  checkpoints: string | null;
  commit: string | null;
  /** For a URL with no checkpoint remote, the mirror that holds the branch. The client fills it in. */
  mirror?: string;
  planRevision: number;
  round: number;
  stopConditions: StopCondition[];
  verification:
    | (SortedTests & { checks: Pick<CheckVerdict, 'name' | 'outcome' | 'detail' | 'exitCode'>[] })
    | null;
  /** Null until a candidate has been judged. A run that an earlier release ended has none. */
  proof?: GradedProof | null;
  /** Null until the checkout is made. A run that an earlier release started has none. */
  sandbox?: SandboxStatus | null;
  usage: Usage;
  usageByRole: UsageByRole;
  warnings: string[];
  result: RunResult | null;
  /** Null for a run that has nothing to do with a forge. */
  github: ForgeStatus | null;
  startedAt: string;
  /** When its workflow closed. The client fills it in. */
  endedAt?: string;
  /** What `gc` or retention has removed of it, and when. The client fills it in. */
  removed?: Removed;
  /** For a panel: research, review or debug. */
  template: Template | null;
  /** For `quintet verify`, which makes neither `branch` nor `commit`. */
  verifies?: Verifies;
  /** For `quintet eval`, its report so far. */
  eval?: EvalReport;
  /** For one of an eval's runs. `parent` is then the eval, or a run of it. */
  trial?: true;
  /** The gate that ended such a run, since no person is asked. */
  needed?: Needed;
  /** The run that this one continues. A run that an earlier release ended has no such field. */
  follows?: string | null;
  /** For a follow-up, the run that made its branch. */
  first?: string;
  /** The branch that it is for, when that is known. */
  onto?: string;
  /** How far it has come on its way there, and how far behind it is. The client fills in both. */
  delivery?: Delivery | null;
  behind?: Behind;
  /** Under --attempts. */
  attempts?: AttemptsStatus;
  /** For one of those attempts, its number. `parent` is then the run that started it. */
  attempt?: number;
  /** A sub-issue's key, and its lead's id. */
  key: string | null;
  parent: string | null;
  /** A lead's graph, and the statuses of the sub-issues or attempts that have started. The client fills in both. */
  subIssues: SubIssueStatus[];
  children: RunStatus[];
}

/** One sentence of a run's story. */
export interface RunEvent {
  at: string;
  kind: 'handoff' | 'decision' | 'ignored' | 'warning' | 'info';
  stage: Stage;
  text: string;
  /** The id that the sender gave to the signal that this event answers. */
  request?: string;
}

export const AT_THE_START: Position = {
  state: 'running',
  stage: 'prepare',
  gates: [],
  waitingUntil: null,
  error: null,
};

export function hasEnded({ state }: Pick<Position, 'state'>): boolean {
  return state !== 'running' && state !== 'waiting' && state !== 'paused';
}

/** Whether it has left a commit on a branch of its own, which can be followed up and landed. */
export function hasBranch({ state, commit, parent }: RunStatus): boolean {
  return state === 'done' && commit !== null && !parent;
}

/** Why a run takes no decision, and what to do instead. */
export function whyEnded(status: RunStatus): Explanation {
  const { id, state } = status;
  const problem = `The run ${id} has ended (${state}).`;
  if (hasBranch(status)) return [problem, `To ask for more: quintet follow-up ${id} "TEXT"`];
  const canResume = state === 'cancelled' || state === 'failed';
  return [
    problem,
    canResume
      ? `Start it again first: quintet resume ${id}`
      : `See how it ended: quintet status ${id}`,
  ];
}

/** Paused, or about to be. */
export function isHeld({ state, pausing }: Pick<Position, 'state' | 'pausing'>): boolean {
  return state === 'paused' || pausing === true;
}

/** Whether an agent may yet hear a person's message. */
export function takesMessages(status: Pick<RunStatus, 'verifies' | 'eval'>): boolean {
  const { verifies } = status;
  if (status.eval) return false;
  return !verifies || verifies.review === null;
}

function verificationIn({ current, previous }: RunState): RunStatus['verification'] {
  const verification = current.verification ?? previous?.verification;
  if (!verification) return null;
  const { tree: _tree, checks, ...tests } = verification;
  return {
    ...tests,
    checks: checks.map(({ name, outcome, detail, exitCode }) => ({
      name,
      outcome,
      detail,
      exitCode,
    })),
  };
}

function worktreeOf(spec: RunSpec, { project, lease, result }: RunState, position: Position) {
  const { id, closeWhenDone, attempt } = spec;
  if (!project || (result && closeWhenDone) || (attempt && hasEnded(position))) return null;
  return lease ? `${lease.home}/runs/${id}/work` : project.worktree;
}

/** The fields in which a run of `quintet verify` differs from any other. */
function verifying(spec: RunSpec, { change, current }: RunState, { state }: Position) {
  const { verify, panel } = spec;
  if (!verify || panel) return undefined;
  const done = state === 'done';
  return {
    verifies: verifiesOf(verify, current, { done, reviews: hasJudge(spec, 'review') }),
    worktree: null,
    result: done && change ? verifyResultOf(change, current) : null,
  };
}

/** The fields in which an eval, or one of its runs, differs from any other. */
function evaluating(spec: RunSpec, state: RunState, { stage }: Position): Partial<RunStatus> {
  const { trial, id } = spec;
  if (trial) {
    return { trial: true, needed: state.needed, ...(trial.id === id && { parent: trial.eval }) };
  }
  if (!spec.eval || !state.eval) return {};
  const { usage } = state.eval;
  return {
    eval: evalReportOf(spec.eval, state.eval),
    usage,
    stage: stage === 'prepare' ? 'search' : stage,
  };
}

export function statusOf(spec: RunSpec, state: RunState, position: Position): RunStatus {
  const firstLine = spec.task.text
    .split('\n', 1)
    .join()
    .replace(/^#+\s*/, '');
  return {
    id: spec.id,
    ...position,
    description: state.plan?.description ?? oneLine(firstLine, 100),
    repo: spec.repo.root,
    gitDir: spec.repo.remote ? undefined : spec.repo.gitDir,
    base: state.base.commit,
    branch: spec.branch,
    worktree: worktreeOf(spec, state, position),
    host: state.lease?.host ?? null,
    checkpoints: spec.repo.remote?.checkpoints ?? null,
    commit: state.result?.commit ?? null,
    planRevision: state.planRevision,
    round: state.round,
    stopConditions: state.conditions,
    verification: verificationIn(state),
    proof: gradedProof(state, state.current) ?? gradedProof(state, state.previous),
    sandbox: knownSandboxStatus(spec, state),
    usage: totalUsage(state),
    usageByRole: usageByRole(state),
    warnings: state.warnings,
    result: resultOf(state),
    github: spec.github ? forgeStatus(spec.github, state.github) : null,
    startedAt: spec.startedAt,
    template: spec.panel?.template ?? null,
    follows: spec.follows?.id ?? null,
    first: spec.follows?.first,
    onto: spec.parent ? undefined : spec.onto,
    delivery: null,
    attempts: state.attempts && attemptsStatus(state.attempts),
    attempt: spec.attempt,
    key: spec.parent?.key ?? null,
    parent: spec.parent?.id ?? null,
    subIssues: [],
    children: [],
    ...verifying(spec, state, position),
    ...evaluating(spec, state, position),
  };
}

/** What an activity is doing right now. It travels in heartbeats, and never enters the history. */
export interface Progress {
  action: string | null;
  /** Of the turn so far. */
  usage: Usage | null;
}

/** It has ended, and `resume` can start it again. */
export const isResumable = ({ state }: Pick<RunStatus, 'state'>) =>
  state === 'failed' || state === 'cancelled';

/** A follow-up that takes an attempt shows those of the run before it. */
export function ownAttempts({ id, attempts }: RunStatus) {
  return attempts?.all.filter((each) => each.id.startsWith(`${id}.`)) ?? [];
}

/** Whether its attempts have begun, and none is chosen. Edits in its own checkout are then not taken. */
export function waitsForAttempts({ attempts }: RunStatus): boolean {
  return attempts?.winner === null && attempts.all.some(({ state }) => state !== 'pending');
}

/** A run and every sub-issue or attempt below it. */
export function treeOf(status: RunStatus): RunStatus[] {
  return [status, ...status.children.flatMap(treeOf)];
}

/** The git command that takes a finished run's work, for a shell in `cwd`. */
export function takingCommand(
  { id, repo, branch, commit, checkpoints, mirror, removed }: RunStatus,
  cwd?: string,
): string {
  const fetch = (url: string, ref: string) =>
    `git fetch ${shellWord(url)} ${shellWord(`${ref}:${branch}`)}`;
  if (checkpoints) return fetch(checkpoints, `refs/quintet/${id}/branch`);
  if (removed?.mirror && commit) return fetch(repo, commit);
  if (mirror) return fetch(mirror, branch);
  return `${cwd === repo ? 'git' : `git -C ${shellWord(repo)}`} merge ${shellWord(branch)}`;
}
