import type { Client } from '@temporalio/client';
import type { Home } from '../store/home.js';
import { LANDING_WORKFLOW, PULL_WATCHER_WORKFLOW } from '../workflows/signals.js';
import { isDeadWorker } from './identity.js';

const ACTIVITY_STARTED = 2;
const ACTIVITY_CANCEL_REQUESTED = 3;

/**
 * Fails the attempts that a dead worker of this home was making. Their retries then start at once,
 * and not when the heartbeat times out.
 */
export async function failDeadAttempts(
  client: Client,
  home: Home,
  signal: AbortSignal,
): Promise<void> {
  const open: { workflowId: string; urgent: boolean }[] = [];
  for await (const { workflowId, type, memo } of client.workflow.list({
    query: "ExecutionStatus = 'Running'",
  })) {
    const { status } = (memo ?? {}) as { status?: { state?: string } };
    if (type === LANDING_WORKFLOW) open.push({ workflowId, urgent: true });
    if (type === PULL_WATCHER_WORKFLOW) open.push({ workflowId, urgent: false });
    if (status) open.push({ workflowId, urgent: status.state === 'running' });
  }

  for (const { workflowId } of open.sort((a, b) => Number(b.urgent) - Number(a.urgent))) {
    if (signal.aborted) return;
    const { raw, runId } = await client.workflow.getHandle(workflowId).describe();
    for (const { activityId, state, lastWorkerIdentity } of raw.pendingActivities ?? []) {
      const started = [ACTIVITY_STARTED, ACTIVITY_CANCEL_REQUESTED].includes(Number(state));
      if (!started || !activityId || !isDeadWorker(lastWorkerIdentity ?? '', home)) continue;
      // It may have timed out in this very moment, which does as well.
      await client.activity
        .fail({ workflowId, runId, activityId }, new Error('Its worker died.'))
        .catch(() => {});
    }
  }
}
