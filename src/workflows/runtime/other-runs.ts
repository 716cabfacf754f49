// Any worker can read another run, so these go to the shared queue.
import { proxyActivities } from '@temporalio/workflow';
import type { BranchRunActivities } from '../../domain/follow-up/inheritance.js';

export const otherRuns = (summary: string) =>
  proxyActivities<BranchRunActivities>({
    summary,
    // The other run may wait for a person.
    startToCloseTimeout: '365 days',
    heartbeatTimeout: '20 seconds',
    retry: { initialInterval: '100 ms', maximumInterval: '2 seconds', maximumAttempts: 100 },
  });
