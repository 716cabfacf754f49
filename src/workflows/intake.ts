import { isCancellation, proxyActivities, rootCause } from '@temporalio/workflow';
import { oneLine } from '../domain/text.js';
import type { IntakeActivities, IntakePoll, Intake } from '../domain/forge/intake.js';
import { startRun } from './runtime/start-run.js';
import { hostQueue, TASK_QUEUE } from './signals.js';

/** How many issues one poll may refuse, so that many bad ones cannot use up the rate limit. */
const MOST_PROBLEMS = 20;

/** One poll of a label, made by its schedule. Whatever goes wrong, the next poll tries again. */
export async function intake(settings: Intake): Promise<IntakePoll> {
  const { dueIssues, admitIssue } = proxyActivities<IntakeActivities>({
    taskQueue: settings.fleet?.near ? hostQueue(settings.fleet.near) : TASK_QUEUE,
    scheduleToCloseTimeout: '10 minutes',
    heartbeatTimeout: '20 seconds',
    // For a worker that may not have the repository, or that died. Other failures are final.
    retry: { initialInterval: '100 ms', maximumInterval: '2 seconds', maximumAttempts: 30 },
  });
  const poll: IntakePoll = { at: new Date().toISOString(), started: [], problems: [] };
  const noting = (about: string) => (error: unknown) => {
    if (isCancellation(error)) throw error;
    poll.problems.push(oneLine(`${about}${rootCause(error)}`, 1000));
  };

  const due = await dueIssues(settings).catch(noting(''));
  for (const number of due?.numbers ?? []) {
    if (poll.started.length === due?.room || poll.problems.length === MOST_PROBLEMS) break;
    await admitIssue(settings, number)
      .then(async (input) => {
        await startRun(input, due?.searchable ?? false);
        poll.started.push(input.spec.id);
      })
      .catch(noting(`#${number}: `));
  }
  return poll;
}
