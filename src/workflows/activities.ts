import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';

/** The activities, labelled with `summary` on the Temporal UI's timeline. */
export function activities(summary: string): Activities {
  return proxyActivities<Activities>({
    summary,
    // Agents and commands have limits of their own; this one only has to outlast them.
    startToCloseTimeout: '7 days',
    heartbeatTimeout: '20 seconds',
    // A cancelled run is over only when its processes are.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    // These attempts are for crashes. An activity that keeps throwing gives up much sooner.
    retry: { initialInterval: '100 ms', maximumInterval: '1 second', maximumAttempts: 100 },
  });
}
