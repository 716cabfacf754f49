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

/** Temporal lists the open execution of an id first, then the latest to close. Only that is ever read. */
function superseded(all: ExecutionInfo[]): ExecutionInfo[] {
  const first = new Map(all.toReversed().map((each) => [each.execution.workflowId, each]));
  return all.filter((each) => each.closeTime && first.get(each.execution.workflowId) !== each);
}

/** An item for each day. */
export async function historyItems(backend: Backend, known: Map<string, KnownRun>) {
  const allOf = (type: string) => listExecutions(backend, `WorkflowType = '${type}'`);
  // `intake list` shows the latest poll.
  const polls = (await allOf(INTAKE_WORKFLOW)).filter(
    (poll) => poll.closeTime && Date.now() - Date.parse(closedAt(poll)) > MIN_AGE_MS,
  );
  const queues = superseded(await allOf(LANDING_WORKFLOW));
  // A watcher's last execution is what says that its run was merged.
  const isOrphan = ({ closeTime, memo }: ExecutionInfo) =>
    closeTime && !known.has(decode<PublishedWatch>(memo?.fields?.[WATCH_MEMO])?.first ?? '');
  const allWatchers = await allOf(PULL_WATCHER_WORKFLOW);
  const watchers = new Set([...superseded(allWatchers), ...allWatchers.filter(isOrphan)]);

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
