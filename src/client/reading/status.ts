// A run's status, from the memo that its workflow keeps up to date.
import { existsSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { codeOf, InputError, NOT_FOUND } from '../../domain/errors.js';
import { withCurrentChoices } from '../../domain/gates/gate.js';
import { isGitUrl } from '../../domain/git-url.js';
import { hasEnded, type Progress, type RunStatus } from '../../domain/run/status.js';
import { oneLine } from '../../domain/text.js';
import type { Home } from '../../store/home.js';
import {
  PANEL_WORKFLOW,
  RUN_WORKFLOW,
  subIssuesIn,
  VERIFY_WORKFLOW,
} from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { decode, type ExecutionInfo } from '../transport/transport.js';
import { withChildren } from './tree.js';

export interface Snapshot {
  status: RunStatus;
  /** The current execution, and how many events its history holds. */
  execution: string;
  historyLength: number;
  activities: (Progress & { name: string })[];
}

function timeOf(time: NonNullable<ExecutionInfo['closeTime']>): string {
  const ms =
    typeof time === 'string'
      ? Date.parse(time)
      : Number(time.seconds) * 1000 + (time.nanos ?? 0) / 1e6;
  return new Date(ms).toISOString();
}

function statusIn(info: ExecutionInfo, home: Home): RunStatus | undefined {
  let status = decode<RunStatus>(info.memo?.fields?.status);
  if (!status) return undefined;
  const memo = Object.entries(info.memo?.fields ?? {}).map(
    ([name, payload]) => [name, decode(payload)] as const,
  );
  const gates = status.gates.map(withCurrentChoices);
  status = { ...status, gates, subIssues: subIssuesIn(Object.fromEntries(memo)) };
  if (isGitUrl(status.repo) && !status.checkpoints) status.mirror = home.mirror(status.repo);
  const workflow = info.status.replace('WORKFLOW_EXECUTION_STATUS_', '').toLowerCase();
  // A list may show an execution that has continued as new a moment before it shows the next.
  const isOpen = workflow === 'running' || workflow === 'continued_as_new';
  if (!isOpen && info.closeTime) status.endedAt = timeOf(info.closeTime);
  if (!isOpen && !hasEnded(status)) {
    const error = `Its workflow was ended from outside (${workflow}).`;
    status = {
      ...status,
      state: 'failed',
      pausing: undefined,
      gates: [],
      waitingUntil: null,
      error,
    };
  }
  // `close` comes after the workflow's end, so only this machine's disk can tell.
  const closed =
    hasEnded(status) && existsSync(home.run(status.id)) && !existsSync(status.worktree ?? '');
  return closed ? { ...status, worktree: null } : status;
}

export async function findRun(backend: Backend, id: string): Promise<Snapshot | undefined> {
  if (backend.isEmpty() || !/^\w[\w.-]{0,254}$/.test(id)) return undefined;
  const temporal = await backend.connect('server');
  const found = await temporal
    .call('describeWorkflowExecution', { execution: { workflowId: id } })
    .catch((error: unknown) => {
      if (codeOf(error) === NOT_FOUND) return undefined;
      throw error;
    });
  const status = found && statusIn(found.workflowExecutionInfo, backend.options.home);
  if (!found || !status) return undefined;

  const { execution, historyLength } = found.workflowExecutionInfo;
  const activities = (found.pendingActivities ?? []).map(({ activityType, heartbeatDetails }) => ({
    name: activityType.name,
    action: null,
    usage: null,
    ...decode<Progress>(heartbeatDetails?.payloads?.[0]),
  }));
  return { status, execution: execution.runId, historyLength: Number(historyLength), activities };
}

export async function requireRun(backend: Backend, id: string): Promise<Snapshot> {
  const found = await findRun(backend, id);
  if (found) return found;
  throw new InputError(`There is no run "${oneLine(id, 100)}". \`quintet list\` shows the runs.`);
}

/** The newest first. */
async function search(backend: Backend, condition = ''): Promise<RunStatus[]> {
  if (backend.isEmpty()) return [];
  const temporal = await backend.connect('server');
  const query = `WorkflowType IN ('${RUN_WORKFLOW}', '${PANEL_WORKFLOW}', '${VERIFY_WORKFLOW}')${condition && ` AND ${condition}`}`;
  // Temporal lists open executions first, then the latest to close: a resumed run's first is its last.
  const latest = new Map<string, RunStatus>();
  let nextPageToken: string | undefined;
  do {
    const page = await temporal.call('listWorkflowExecutions', { query, nextPageToken });
    for (const info of page.executions ?? []) {
      const status = statusIn(info, backend.options.home);
      if (status && !latest.has(status.id)) latest.set(status.id, status);
    }
    ({ nextPageToken } = page);
  } while (nextPageToken);
  return [...latest.values()].sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

/** Runs that are no sub-issue, each with its tree. */
export async function listRuns(backend: Backend): Promise<RunStatus[]> {
  const all = new Map((await search(backend)).map((status) => [status.id, status]));
  const roots = [...all.values()].filter(({ parent }) => !parent);
  return Promise.all(roots.map((root) => withChildren(root, async (id) => all.get(id))));
}

/** Sub-issues too, and without their trees. */
export function openRuns(backend: Backend): Promise<RunStatus[]> {
  return search(backend, "ExecutionStatus = 'Running'");
}

/** A run's status with its whole tree. */
export async function statusOfTree(backend: Backend, id: string): Promise<RunStatus> {
  return withTree(backend, await withLoss(backend, (await requireRun(backend, id)).status));
}

/** The repository may have changed since the run ended, so only it can tell that the work is kept. */
async function withLoss(backend: Backend, status: RunStatus): Promise<RunStatus> {
  const { id, state, repo: root, gitDir, base } = status;
  const { home, env } = backend.options;
  const resumable = state === 'failed' || state === 'cancelled';
  if (!resumable || isGitUrl(root) || !existsSync(home.run(id))) return status;
  const { lossIn } = await import('../../git/missing-repository.js');
  const lost = await lossIn({ root, gitDir }, base, runEnvironment(env));
  return lost ? { ...status, lost } : status;
}

export async function withTree(backend: Backend, status: RunStatus): Promise<RunStatus> {
  if (status.subIssues.length === 0 || status.template) return status;
  // One search gives those that are done. It lags a little, so the others are asked for by id.
  const listed = await search(backend, `WorkflowId STARTS_WITH '${status.id}.'`);
  const done = new Map(
    listed.filter(({ state }) => state === 'done').map((child) => [child.id, child]),
  );
  return withChildren(status, async (childId, { state }) => {
    const unstarted =
      (state === 'pending' || state === 'blocked') && !listed.some((child) => child.id === childId);
    return unstarted ? undefined : (done.get(childId) ?? (await findRun(backend, childId))?.status);
  });
}
