// A run's status, from the memo that its workflow keeps up to date.
import { existsSync } from 'node:fs';
import type { WorkflowExecutionInfo } from '@temporalio/client';
import { InputError } from '../domain/errors.js';
import { hasEnded, type Progress, type RunStatus } from '../domain/status.js';
import { oneLine } from '../domain/text.js';
import type { Home } from '../store/home.js';
import { RUN_WORKFLOW, type RunMemo } from '../workflows/messages.js';
import type { Backend } from './backend.js';

export interface Snapshot {
  status: RunStatus;
  /** The current execution, and how many events its history holds. */
  execution: string;
  historyLength: number;
  activities: (Progress & { name: string })[];
}

function statusIn(
  info: Pick<WorkflowExecutionInfo, 'memo' | 'status'>,
  home: Home,
): RunStatus | undefined {
  let { status } = (info.memo ?? {}) as Partial<RunMemo>;
  if (!status) return undefined;
  if (info.status.name !== 'RUNNING' && !hasEnded(status)) {
    const error = `Its workflow was ended from outside (${info.status.name.toLowerCase()}).`;
    status = { ...status, state: 'failed', gates: [], waitingUntil: null, error };
  }
  // `close` comes after the workflow's end, so only this machine's disk can tell.
  const closed =
    hasEnded(status) && existsSync(home.run(status.id)) && !existsSync(status.worktree ?? '');
  return closed ? { ...status, worktree: null } : status;
}

export async function findRun(backend: Backend, id: string): Promise<Snapshot | undefined> {
  if (backend.isEmpty() || !/^[\w.-]{1,255}$/.test(id)) return undefined;
  const { client } = await backend.connect('server');
  const found = await client.workflow
    .getHandle(id)
    .describe()
    .catch((error: unknown) => {
      if ((error as Error).name === 'WorkflowNotFoundError') return undefined;
      throw error;
    });
  const status = found && statusIn(found, backend.options.home);
  if (!found || !status) return undefined;

  const { payloadConverter } = client.options.loadedDataConverter;
  const activities = (found.raw.pendingActivities ?? []).map(
    ({ activityType, heartbeatDetails }) => {
      const [payload] = heartbeatDetails?.payloads ?? [];
      const progress = payload && payloadConverter.fromPayload<Progress | undefined>(payload);
      return { name: activityType?.name ?? '', action: null, usage: null, ...progress };
    },
  );
  return { status, execution: found.runId, historyLength: found.historyLength, activities };
}

export async function requireRun(backend: Backend, id: string): Promise<Snapshot> {
  const found = await findRun(backend, id);
  if (found) return found;
  throw new InputError(`There is no run "${oneLine(id, 100)}". \`quintet list\` shows the runs.`);
}

/** The newest first. */
export async function listRuns(backend: Backend, which: 'all' | 'open'): Promise<RunStatus[]> {
  if (backend.isEmpty()) return [];
  const { client } = await backend.connect('server');
  const query = `WorkflowType = '${RUN_WORKFLOW}'${which === 'open' ? " AND ExecutionStatus = 'Running'" : ''}`;
  const latest = new Map<string, WorkflowExecutionInfo>();
  for await (const info of client.workflow.list({ query })) {
    const other = latest.get(info.workflowId);
    if (!other || other.startTime < info.startTime) latest.set(info.workflowId, info);
  }
  return [...latest.values()]
    .flatMap((info) => statusIn(info, backend.options.home) ?? [])
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}
