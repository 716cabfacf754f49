// What a run publishes about itself. It lives in the workflow's memo, so reading needs no worker.
import type { Gate } from './gate.js';
import type { Role } from './role.js';
import type { RunSpec } from './spec.js';
import { type DiffStat, type RunState, totalUsage } from './state.js';
import type { StopCondition } from './stop-condition.js';
import { oneLine, someOf } from './text.js';
import type { Usage } from './usage.js';
import { checksThat, type CheckVerdict, type SortedTests } from './verification.js';

export type Ending = 'done' | 'failed' | 'rejected' | 'cancelled';
export type Stage = 'prepare' | 'explore' | 'plan' | 'implement' | 'review' | 'verify' | 'commit';

/** Where the workflow stands at this moment. */
export interface Position {
  state: 'running' | 'waiting' | 'paused' | Ending;
  stage: Stage;
  gates: Gate[];
  /** When a run that waits for a usage limit or a retry goes on by itself. */
  waitingUntil: string | null;
  /** Why it failed. */
  error: string | null;
}

export interface RunResult {
  subject: string;
  stat: DiffStat;
  /** False when no check, or not every check, vouches for the commit. */
  verified: boolean;
  unresolved: string[];
}

export interface RunStatus extends Position {
  id: string;
  /** The plan's one line; before that, the task's first. */
  description: string;
  repo: string;
  base: string;
  branch: string;
  worktree: string | null;
  commit: string | null;
  planRevision: number;
  round: number;
  stopConditions: StopCondition[];
  verification:
    | (SortedTests & { checks: Pick<CheckVerdict, 'name' | 'outcome' | 'detail' | 'exitCode'>[] })
    | null;
  usage: Usage;
  usageByRole: Partial<Record<Role, Usage>>;
  warnings: string[];
  result: RunResult | null;
  startedAt: string;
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

function resultOf(state: RunState): RunResult | null {
  if (!state.result) return null;
  const { verification, implementation, review } = state.current;
  const unverified = checksThat('unverified', verification);
  const checked = (verification?.checks.length ?? 0) > 0;
  const tests = (label: string, ids: string[] = []) =>
    ids.length > 0 ? [`${label}: ${someOf(ids, 10)}`] : [];
  const unresolved = [
    ...(checked ? [] : ['Unverified: no check was run.']),
    ...unverified.map(({ name, detail }) => `Unverified: ${name} (${detail})`),
    ...tests('Red, as at the base', verification?.knownFailures),
    ...tests('Flaky', verification?.flaky),
    ...tests('Vanished, with the reviewer’s consent', verification?.vanished),
    ...tests('Red and then removed, with the reviewer’s consent', verification?.dropped),
    ...(implementation?.steps ?? [])
      .filter((step) => step.status !== 'done')
      .map(({ id, status, note }) => `Step ${id} was ${status}${note ? `: ${note}` : '.'}`),
    ...(review?.nits ?? []).map((nit) => `Nit: ${nit}`),
  ];
  return {
    subject: state.result.subject,
    stat: state.result.stat,
    verified: checked && unverified.length === 0,
    unresolved: unresolved.slice(0, 40).map((line) => oneLine(line, 1000)),
  };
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
    base: spec.base.commit,
    branch: spec.branch,
    worktree: state.project?.worktree ?? null,
    commit: state.result?.commit ?? null,
    planRevision: state.planRevision,
    round: state.round,
    stopConditions: state.conditions,
    verification: verificationIn(state),
    usage: totalUsage(state),
    usageByRole: state.usage,
    warnings: state.warnings,
    result: resultOf(state),
    startedAt: spec.startedAt,
    children: [],
  };
}

/** What an activity is doing right now. It travels in heartbeats, and never enters the history. */
export interface Progress {
  action: string | null;
  /** Of the turn so far. */
  usage: Usage | null;
}
