// Keeps a run's activities on the host that holds its checkouts, and finds another when it is gone.
// A sub-issue lives where its lead does, so that a team shares one disk.
import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
  setHandler,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { Claims } from '../activities/claim.js';
import { HOST_LEFT, type Lease } from '../domain/fleet.js';
import type { LiveRun } from './live-run.js';
import { CLAIMS_QUEUE, hostQueue } from './messages.js';

/** A `silent` host may only have been cut off for a moment, so it is asked once more. */
export type Loss = 'silent' | 'gone';

const hostLost = defineSignal<[{ child: string; epoch: number; loss: Loss }?]>('hostLost');
const hostFound = defineSignal<[Lease?]>('hostFound');

/** How long a host that is alive takes, at most, to answer a claim. */
const ANSWER_TIME = '4 seconds';

export function lossIn(error: unknown): Loss | undefined {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  if (cause instanceof ApplicationFailure && cause.type === HOST_LEFT) return 'gone';
  if (!(cause instanceof TimeoutFailure)) return undefined;
  return cause.timeoutType === 'SCHEDULE_TO_START' ? 'gone' : 'silent';
}

export class Placement {
  private searching = false;
  private fromLead: Lease | undefined;

  constructor(private readonly run: LiveRun) {
    run.state.lease = run.input.lease ?? run.state.lease;
    if (!run.spec.fleet) return;
    setHandler(hostLost, (report) => this.serveChild(report), {
      description: "For this run's children only",
    });
    setHandler(
      hostFound,
      (lease) => {
        if (this.searching && lease?.host && lease.epoch > 0) this.fromLead = lease;
        else run.note('ignored', 'hostFound was ignored. The run is not looking for a host.');
      },
      { description: "For this run's lead only" },
    );
  }

  /** The run's lease. With `lost`, a later one than that, unless its host turns out to be there. */
  async lease(lost?: { epoch: number; loss: Loss }): Promise<Lease> {
    const { run } = this;
    while (this.searching) await condition(() => !this.searching);
    const before = run.state.lease;
    if (before && before.epoch !== lost?.epoch) return before;

    this.searching = true;
    try {
      const lease = (lost && (await this.askLead(lost))) ?? (await this.claim(before, lost?.loss));
      run.state.lease = lease;
      if (before && before.host !== lease.host) {
        run.note('info', `${before.host} is gone. Going on at ${lease.host}, from a checkpoint.`);
      }
      run.publish();
      return lease;
    } finally {
      this.searching = false;
    }
  }

  private async claim(before: Lease | null, loss?: Loss): Promise<Lease> {
    const { spec } = this.run;
    const first = before ? loss === 'silent' && before.host : spec.fleet?.near;
    const claimOn = (options: Parameters<typeof proxyActivities>[0]) =>
      proxyActivities<Claims>(options).claim({ id: spec.id, repo: spec.repo });

    const asked = first
      ? await claimOn({
          summary: `Ask ${first}`,
          taskQueue: hostQueue(first),
          scheduleToCloseTimeout: ANSWER_TIME,
          retry: { maximumAttempts: 1 },
        }).catch((error: unknown) => {
          if (isCancellation(error)) throw error;
        })
      : undefined;
    const found =
      asked ??
      (await claimOn({
        summary: 'Wait for a host with room',
        taskQueue: CLAIMS_QUEUE,
        // Work that is under way goes before work that has not begun.
        priority: before ? { priorityKey: 1 } : undefined,
        startToCloseTimeout: ANSWER_TIME,
        retry: { initialInterval: '100 ms', maximumInterval: '3 seconds' },
      }));
    return found.host === before?.host ? before : { ...found, epoch: (before?.epoch ?? 0) + 1 };
  }

  /** Undefined when there is no lead, or it was terminated. */
  private async askLead(lost: { epoch: number; loss: Loss }): Promise<Lease | undefined> {
    const { id, parent } = this.run.spec;
    if (!parent) return undefined;
    this.fromLead = undefined;
    // Asking again finds out about a lead that was terminated before it could answer.
    while (!this.fromLead) {
      try {
        await getExternalWorkflowHandle(parent.id).signal(hostLost, { ...lost, child: id });
      } catch (error) {
        if (isCancellation(error)) throw error;
        return undefined;
      }
      await condition(() => this.fromLead !== undefined, '1 hour', { summary: 'Wait for a host' });
    }
    return this.fromLead;
  }

  private async serveChild(report?: { child: string; epoch: number; loss: Loss }): Promise<void> {
    const { run } = this;
    if (!report || !run.crew.members.some(({ key }) => `${run.spec.id}.${key}` === report.child)) {
      return run.note('ignored', 'hostLost was ignored. It names no sub-issue.');
    }
    await CancellationScope.nonCancellable(async () => {
      const lease = await this.lease(report);
      // It may have ended meanwhile.
      await getExternalWorkflowHandle(report.child)
        .signal(hostFound, lease)
        .catch(() => {});
    });
  }
}
