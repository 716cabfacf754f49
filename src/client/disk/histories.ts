// Closed workflows that no command reads: an intake's polls, and what queues and watchers have left behind.
import { codeOf, NOT_FOUND } from '../../domain/errors.js';
import { type PublishedWatch, WATCH_MEMO } from '../../domain/pulls/watch.js';
import { MIN_AGE_MS } from '../../domain/upkeep/retention.js';
import {
  INTAKE_WORKFLOW,
  LANDING_WORKFLOW,
  PULL_WATCHER_WORKFLOW,
} from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { listExecutions } from '../reading/status.js';
import { withChannelArgs } from '../transport/grpc.js';
import { decode, type ExecutionInfo, timeOf } from '../transport/transport.js';
import type { Found, KnownRun } from './found.js';

export const IS_CLOSED = "ExecutionStatus != 'Running'";

/** The server deletes them a moment later. Its HTTP API has no such call. */
export async function deleteExecutions(backend: Backend, executions: ExecutionInfo[]) {
  const { Connection } = await import('@temporalio/client');
  const { connectionOptions, namespace } = await backend.target();
  const connection = await Connection.connect(withChannelArgs(connectionOptions));
  try {
    for (const { execution: workflowExecution } of executions) {
      await connection.workflowService
        .deleteWorkflowExecution({ namespace, workflowExecution })
        .catch((error: unknown) => {
          if (codeOf(error) !== NOT_FOUND) throw error;
        });
    }
  } finally {
    await connection.close();
  }
}

const closedAt = ({ closeTime }: ExecutionInfo) => timeOf(closeTime ?? {});

/** An item for each day. */
export async function historyItems(backend: Backend, known: Map<string, KnownRun>) {
  const closed = (type: string, condition = IS_CLOSED) =>
    listExecutions(backend, `WorkflowType = '${type}' AND ${condition}`);
  // `intake list` shows the latest poll.
  const polls = (await closed(INTAKE_WORKFLOW)).filter(
    (poll) => Date.now() - Date.parse(closedAt(poll)) > MIN_AGE_MS,
  );
  const queues = await closed(LANDING_WORKFLOW, "ExecutionStatus = 'ContinuedAsNew'");
  // A watcher's last execution is what says that its run was merged.
  const watchers = (await closed(PULL_WATCHER_WORKFLOW)).filter(
    ({ status, memo }) =>
      status.includes('CONTINUED') ||
      !known.has(decode<PublishedWatch>(memo?.fields?.[WATCH_MEMO])?.first ?? ''),
  );

  const days = new Map<string, ExecutionInfo[]>();
  for (const execution of [...polls, ...queues, ...watchers]) {
    const day = closedAt(execution).slice(0, 10);
    if (!days.has(day)) days.set(day, []);
    days.get(day)?.push(execution);
  }
  return [...days].map(([day, executions]): Found => ({
    kind: 'histories',
    name: day,
    bytes: 0,
    paths: [],
    usedAt: Date.parse(executions.map(closedAt).sort().at(-1) ?? day),
    guards: backend.options.home.path('server'),
    isStillIdle: async () => true,
    remove: () => deleteExecutions(backend, executions),
  }));
}
