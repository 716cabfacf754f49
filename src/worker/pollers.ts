// A host's three Temporal workers: workflows from the shared queue, its own runs' activities, and
// claims while it has room.
import type { Client } from '@temporalio/client';
import { Worker, type WorkerOptions } from '@temporalio/worker';
import { createClaims } from '../activities/host/claim.js';
import { takingPackedInputs } from '../activities/host/input-parts.js';
import { createActivities } from '../activities/index.js';
import type { Dependencies } from '../activities/dependencies.js';
import { inPackage } from '../domain/package.js';
import { CLAIMS_QUEUE, hostQueue, TASK_QUEUE } from '../workflows/signals.js';
import { createBranchRunActivities } from './activities/branch-runs.js';
import { createIntakeActivities } from './activities/intake.js';
import { workerIdentity } from './identity.js';
import { claimSlots } from './claim-slots.js';
import { createWatcherActivities } from './activities/watcher.js';
import { createTrialActivities } from './activities/trials.js';

/** Temporal would hold back activities past its own limit, and a run would take that for a lost host. */
const ACTIVITY_SLOTS = 10_000;

/** Runs may wait for days. One that has left memory is replayed when its answer comes. */
const CACHED_WORKFLOWS = 200;

/**
 * A process that is frozen in workflow code passes the SDK's limit of five seconds, and Node then
 * aborts, because the interrupted code leaves its async hooks unbalanced. The SDK has no type for this.
 */
const LONG_SANDBOX_TIMEOUT: object = { isolateExecutionTimeout: '1 hour' };

/**
 * Cancellation reaches an activity in the reply to a heartbeat, but Temporal Cloud bills each one.
 * Two must fit in the 12 s after which a silent host loses its runs.
 */
export const HEARTBEAT_INTERVAL = { embedded: '1 second', outside: '5 seconds' } as const;

export function createPollers(
  deps: Dependencies,
  client: Client,
  server: Pick<
    WorkerOptions,
    'connection' | 'namespace' | 'dataConverter' | 'maxHeartbeatThrottleInterval'
  >,
): Promise<Worker[]> {
  const activities = {
    ...takingPackedInputs(createActivities(deps)),
    ...createIntakeActivities(deps, client),
    ...createBranchRunActivities(deps, client),
    ...createWatcherActivities(deps, client),
    ...createTrialActivities(client),
  };
  const claims = createClaims(deps);
  const shared = {
    ...server,
    identity: workerIdentity(deps.home),
    shutdownGraceTime: 0,
  } as const;
  return Promise.all([
    Worker.create({
      ...shared,
      taskQueue: TASK_QUEUE,
      workflowBundle: { codePath: inPackage('dist/workflow-bundle.js') },
      activities,
      // A dead worker's sticky queue would otherwise hold each of its runs for ten seconds.
      stickyQueueScheduleToStartTimeout: '1 second',
      maxCachedWorkflows: CACHED_WORKFLOWS,
      ...LONG_SANDBOX_TIMEOUT,
    }),
    Worker.create({
      ...shared,
      taskQueue: hostQueue(deps.host.name),
      activities: { ...activities, ...claims },
      maxConcurrentActivityTaskExecutions: ACTIVITY_SLOTS,
    }),
    Worker.create({
      ...shared,
      taskQueue: CLAIMS_QUEUE,
      activities: claims,
      tuner: claimSlots(deps.capacity),
      maxConcurrentActivityTaskPolls: 1,
    }),
  ]);
}
