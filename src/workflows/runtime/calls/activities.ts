// Sends each activity to the run's host.
import {
  ActivityCancellationType,
  type ActivityOptions,
  ApplicationFailure,
  rootCause,
  scheduleActivity,
} from '@temporalio/workflow';
import type { Activities } from '../../../activities/index.js';
import { canMove, HOST_TROUBLE } from '../../../domain/run/fleet.js';
import type { RunSpec } from '../../../domain/run/spec.js';
import { hostQueue } from '../../signals.js';
import { lossIn } from './failures.js';
import { CLOSING_PATIENCE, type Hosts } from './hosts.js';
import { LargeInputs } from './large-inputs.js';
import type { Pace } from '../person/pace.js';

export const USUAL = {
  // Agents and commands have limits of their own; this one only has to outlast them.
  startToCloseTimeout: '7 days',
  heartbeatTimeout: '20 seconds',
  // A cancelled run is over only when its processes are.
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  // These attempts are for crashes. An activity that keeps throwing gives up much sooner.
  retry: { initialInterval: '100 ms', maximumInterval: '1 second', maximumAttempts: 100 },
} satisfies ActivityOptions;

/** A host starts whatever it is sent at once, and queues it itself. So any silence means trouble. */
function watchingTheHost({ retry, ...options }: ActivityOptions): ActivityOptions {
  const nonRetryableErrorTypes = [
    ...(retry?.nonRetryableErrorTypes ?? []),
    // A frozen host's open polls would swallow each retry.
    'TemporalTimeout:Heartbeat',
  ];
  return {
    ...options,
    scheduleToStartTimeout: '8 seconds',
    heartbeatTimeout: '12 seconds',
    retry: { ...retry, nonRetryableErrorTypes },
  };
}

/** Work that crashes its host, as by using up the memory, must not be retried on every host. */
const MOST_LOSSES = { silent: 4, gone: 20 };

/** The activities, labelled with `summary` on the Temporal UI's timeline. */
export type LabelledActivities = (summary: string) => Activities;

export function activitiesOn(hosts: Hosts, spec: RunSpec, pace: Pace): LabelledActivities {
  const inputs = new LargeInputs();
  const movable = canMove(spec);

  async function schedule(name: string, input: object, options: ActivityOptions) {
    if (!spec.fleet) return inputs.schedule(name, input, options);
    const losses = { silent: 0, gone: 0 };
    for (let lease = await hosts.findLease(); ;) {
      const there: ActivityOptions = {
        ...(pace.closing && { scheduleToStartTimeout: CLOSING_PATIENCE }),
        ...(movable ? watchingTheHost(options) : options),
        taskQueue: hostQueue(lease.host),
      };
      try {
        return await (lease.keepsInputs
          ? inputs.schedule(name, { ...input, lease }, there)
          : scheduleActivity(name, [{ ...input, lease }], there));
      } catch (error) {
        const loss = movable && lossIn(error);
        if (!loss) throw error;
        if (++losses[loss] === MOST_LOSSES[loss]) {
          const text = `"${options.summary}" has lost its host ${losses[loss]} times in a row, last at ${lease.host}: ${rootCause(error)}\nSee whether the workers run out of memory, or are being restarted.`;
          throw ApplicationFailure.nonRetryable(text, HOST_TROUBLE);
        }
        lease = await hosts.findLease({ epoch: lease.epoch, loss });
      }
    }
  }

  return (summary) =>
    new Proxy({} as Activities, {
      get: (_target, name: string) => (input: object) =>
        schedule(name, input, { ...USUAL, summary }),
    });
}
