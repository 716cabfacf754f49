// Lists of runs, and a run's status with all that the client adds to it.
import { existsSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { isGitUrl } from '../../domain/git-url.js';
import {
  hasBranch,
  hasEnded,
  isHeld,
  isResumable,
  ownAttempts,
  type RunStatus,
} from '../../domain/run/status.js';
import { listDir } from '../../store/files.js';
import {
  EVAL_WORKFLOW,
  PANEL_WORKFLOW,
  PULL_WATCHER_WORKFLOW,
  RUN_WORKFLOW,
  VERIFY_WORKFLOW,
} from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { decode, type ExecutionInfo } from '../transport/transport.js';
import { findRun, ID_SHAPE, requireRun, statusIn } from './find-run.js';
import { withChildren } from './tree.js';
import { forgeOf } from '../../domain/forge/forge.js';
import { type PublishedWatch, WATCH_MEMO } from '../../domain/pulls/watch.js';
import { isOfEval } from '../../domain/eval/eval.js';

const GIT_AT_ONCE = 4;

const runsWhere = (condition: string) =>
  `WorkflowType IN ('${RUN_WORKFLOW}', '${PANEL_WORKFLOW}', '${VERIFY_WORKFLOW}', '${EVAL_WORKFLOW}')${condition && ` AND ${condition}`}`;

/** Temporal lists open executions first, then the latest to close: a resumed run's first is its last. */
async function* eachExecution(backend: Backend, query: string, pageSize?: number) {
  if (backend.isEmpty()) return;
  const temporal = await backend.connect('server');
  let nextPageToken: string | undefined;
  do {
    const page = await temporal.call('listWorkflowExecutions', { query, nextPageToken, pageSize });
    yield* page.executions ?? [];
    ({ nextPageToken } = page);
  } while (nextPageToken);
}

export async function listExecutions(backend: Backend, query: string): Promise<ExecutionInfo[]> {
  const executions: ExecutionInfo[] = [];
  for await (const info of eachExecution(backend, query)) executions.push(info);
  return executions;
}

export const executionsOf = (backend: Backend) => listExecutions(backend, runsWhere(''));

/** Each run once: the open ones, then the latest to end. It reads only as far as it is asked to. */
export async function* eachRun(backend: Backend, condition = '', pageSize?: number) {
  const seen = new Set<string>();
  for await (const info of eachExecution(backend, runsWhere(condition), pageSize)) {
    const status = !seen.has(info.execution.workflowId) && statusIn(info, backend.options.home);
    if (!status) continue;
    seen.add(status.id);
    yield status;
  }
}

export const newestFirst = (runs: RunStatus[]) =>
  runs.sort((a, b) => b.startedAt.localeCompare(a.startedAt));

/** The newest first. */
export async function search(backend: Backend, condition = ''): Promise<RunStatus[]> {
  const runs: RunStatus[] = [];
  for await (const status of eachRun(backend, condition)) runs.push(status);
  return newestFirst(runs);
}

/** Those with a folder in this home. It asks no server. */
export const localIds = ({ options }: Backend) =>
  listDir(options.home.path('runs')).filter((name) => ID_SHAPE.test(name));

/** The newest first. A search lags, so what is new, open or may be open again is asked for by its id. */
export async function currentRuns(backend: Backend, prefix = ''): Promise<RunStatus[]> {
  const listed = await search(backend, prefix && `WorkflowId STARTS_WITH '${prefix}'`);
  const ended = listed.filter((run) => hasEnded(run) && !isResumable(run));
  const settled = new Set(ended.map(({ id }) => id));
  const others = [...new Set([...listed.map(({ id }) => id), ...localIds(backend)])].filter(
    (id) => id.startsWith(prefix) && !settled.has(id),
  );
  const found = await Promise.all(others.map((id) => findRun(backend, id)));
  return newestFirst([...ended, ...found.flatMap((each) => each?.status ?? [])]);
}

/** Runs that are no sub-issue, each with its tree. */
export async function withTrees(
  backend: Backend,
  statuses: RunStatus[],
  isWanted: (root: RunStatus) => boolean = () => true,
): Promise<RunStatus[]> {
  const all = new Map(statuses.map((status) => [status.id, status]));
  const roots = statuses.filter(({ parent }) => !parent);
  const trees = roots.map((root) => withChildren(root, async (id) => all.get(id)));
  return withDeliveries(backend, (await Promise.all(trees)).filter(isWanted));
}

export async function withDeliveries(backend: Backend, runs: RunStatus[]): Promise<RunStatus[]> {
  if (!runs.some((run) => hasBranch(run) || forgeOf(run)?.watched)) return runs;
  const { deliveryReader } = await import('../branch/delivery.js');
  const { default: PQueue } = await import('p-queue');
  const read = deliveryReader(backend);
  return new PQueue({ concurrency: GIT_AT_ONCE }).addAll(runs.map((run) => () => read(run)));
}

/** Every open gate, with the run under whose id it is answered. */
export async function openGates(backend: Backend) {
  const query = `WorkflowType = '${PULL_WATCHER_WORKFLOW}' AND ExecutionStatus = 'Running'`;
  const [runs, watchers] = await Promise.all([openRuns(backend), listExecutions(backend, query)]);
  const watches = watchers.flatMap(({ memo }) => {
    const watch = decode<PublishedWatch>(memo?.fields?.[WATCH_MEMO]);
    return watch ? { ...watch, id: watch.first } : [];
  });
  const held = new Set(runs.filter(isHeld).map(({ id }) => id));
  const remarkOn = (id: string) => (held.has(id) ? { paused: true as const } : {});
  return [...runs, ...watches].flatMap(({ id, description, gates }) =>
    gates.map((gate) => ({ runId: id, description, ...gate, ...remarkOn(id) })),
  );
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
  const { id, repo: root, gitDir, base } = status;
  const { home, env } = backend.options;
  if (isOfEval(status)) return status;
  if (!isResumable(status) || isGitUrl(root) || !existsSync(home.run(id))) return status;
  const { lossIn } = await import('../../git/missing-repository.js');
  const lost = await lossIn({ root, gitDir }, base, runEnvironment(env));
  return lost ? { ...status, lost } : status;
}

/** Only its lead can start a sub-issue again, and does so only from the gate that asks about it. */
async function withWhyNotResumable(backend: Backend, status: RunStatus): Promise<RunStatus> {
  const { parent, key } = status;
  if (!parent || status.trial || !isResumable(status)) return status;
  if (status.attempt) return { ...status, givenUp: `Only its run, ${parent}, can start it again.` };
  const lead = (await findRun(backend, parent))?.status;
  if (lead?.subIssues.some((each) => each.key === key && each.state === 'dropped')) {
    return { ...status, givenUp: `Its lead, ${parent}, has dropped it.` };
  }
  return lead && hasEnded(lead)
    ? {
        ...status,
        givenUp: `Its lead, ${parent}, has ended (${lead.state}). Only that can start it again.`,
      }
    : status;
}

export async function withTree(backend: Backend, own: RunStatus): Promise<RunStatus> {
  const [status = own] = await withDeliveries(backend, [await withWhyNotResumable(backend, own)]);
  if (status.subIssues.length + ownAttempts(status).length === 0 || status.template) return status;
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
