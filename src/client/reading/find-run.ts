// One run's status, from the memo that its workflow keeps up to date.
import { existsSync } from 'node:fs';
import { codeOf, InputError, NOT_FOUND } from '../../domain/errors.js';
import { withCurrentChoices } from '../../domain/gates/gate.js';
import { isGitUrl } from '../../domain/git-url.js';
import { hasEnded, type Progress, type RunStatus } from '../../domain/run/status.js';
import { oneLine } from '../../domain/text.js';
import { removedSince } from '../../domain/upkeep/retention.js';
import type { Home } from '../../store/home.js';
import { removedOf } from '../../store/removal.js';
import { subIssuesIn } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { decode, type ExecutionInfo, timeOf } from '../transport/transport.js';

export interface Snapshot {
  status: RunStatus;
  /** The current execution, and how many events its history holds. */
  execution: string;
  historyLength: number;
  activities: (Progress & { name: string })[];
}

export const ID_SHAPE = /^\w[\w.-]{0,254}$/;

export function statusIn(info: ExecutionInfo, home: Home): RunStatus | undefined {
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
  const removed = hasEnded(status) && removedOf(home, status.id);
  if (removed) status.removed = removedSince(removed, status.endedAt);
  // `close` comes after the workflow's end, so only this machine's disk can tell.
  const closed =
    hasEnded(status) && existsSync(home.run(status.id)) && !existsSync(status.worktree ?? '');
  return closed ? { ...status, worktree: null } : status;
}

export async function findRun(backend: Backend, id: string): Promise<Snapshot | undefined> {
  if (backend.isEmpty() || !ID_SHAPE.test(id)) return undefined;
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
  throw new InputError(`There is no run "${oneLine(id, 100)}".`, '`quintet list` shows the runs.');
}
