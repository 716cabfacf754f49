import { isCancellation, proxyActivities, rootCause } from '@temporalio/workflow';
import { oneLine } from '../domain/text.js';
import type { IntakeActivities, Look, Watch } from '../domain/forge/intake.js';
import { startRun } from './runtime/start-run.js';
import { hostQueue, TASK_QUEUE } from './signals.js';

/** How many issues one look may refuse, so that a heap of bad ones cannot use up the rate limit. */
const MOST_PROBLEMS = 20;

/** One look at a label, made by its schedule. Whatever goes wrong, the next look tries again. */
export async function intake(watch: Watch): Promise<Look> {
  const { dueIssues, admitIssue } = proxyActivities<IntakeActivities>({
    taskQueue: watch.fleet?.near ? hostQueue(watch.fleet.near) : TASK_QUEUE,
    scheduleToCloseTimeout: '10 minutes',
    heartbeatTimeout: '20 seconds',
    // For a worker that may not have the repository, or that died. Other failures are final.
    retry: { initialInterval: '100 ms', maximumInterval: '2 seconds', maximumAttempts: 30 },
  });
  const look: Look = { at: new Date().toISOString(), started: [], problems: [] };
  const noting = (about: string) => (error: unknown) => {
    if (isCancellation(error)) throw error;
    look.problems.push(oneLine(`${about}${rootCause(error)}`, 1000));
  };

  const due = await dueIssues(watch).catch(noting(''));
  for (const number of due?.numbers ?? []) {
    if (look.started.length === due?.room || look.problems.length === MOST_PROBLEMS) break;
    await admitIssue(watch, number)
      .then(async (input) => {
        await startRun(input, due?.searchable ?? false);
        look.started.push(input.spec.id);
      })
      .catch(noting(`#${number}: `));
  }
  return look;
}
