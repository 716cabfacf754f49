// Keeps a run's activities on the host that holds its checkouts, and finds another when it is gone.
// A sub-issue lives where its lead does, so that a team shares one disk.
import {
  ApplicationFailure,
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
} from '@temporalio/workflow';
import type { Claims } from '../../../activities/host/claim.js';
import { known } from '../../../domain/errors.js';
import type { Lease, RunSpec } from '../../../domain/run/spec.js';
import type { Loss } from './failures.js';
import type { Journal } from '../status/journal.js';
import type { Pace } from '../person/pace.js';
import { type Children, CLAIMS_QUEUE, hostQueue, type SignalHandlers } from '../../signals.js';

const hostLost = defineSignal<[{ child: string; epoch: number; loss: Loss }?]>('hostLost');
const hostFound = defineSignal<[Lease?]>('hostFound');

/** How long a host that is alive takes, at most, to answer a claim. */
const ANSWER_TIME = '4 seconds';

/** How long a run that is ending looks for a host to tidy up on. */
export const CLOSING_PATIENCE = '10 seconds';

export class Hosts {
  private searching = false;
  private gaveUp = false;
  /** How often the lead has named a host. */
  private answers = 0;

  constructor(
    public lease: Lease | null,
    private readonly spec: RunSpec,
    private readonly journal: Journal,
    private readonly pace: Pace,
    private readonly children: Children,
  ) {}

  get signals(): SignalHandlers {
    if (!this.spec.fleet) return {};
    return {
      [hostLost.name]: ["For this run's children only", this.serveChild.bind(this)],
      [hostFound.name]: ["For this run's lead only", this.followLead.bind(this)],
    };
  }

  /** The run's lease. With `lost`, a later one than that, unless its host turns out to be there. */
  async findLease(lost?: { epoch: number; loss: Loss }): Promise<Lease> {
    while (this.searching) await condition(() => !this.searching);
    const before = this.lease;
    if (before && before.epoch !== lost?.epoch) return before;

    this.searching = true;
    try {
      await this.untilClosed(async () => {
        if (!(lost && (await this.askLead(lost)))) this.adopt(await this.claim(before, lost?.loss));
      });
      return known(this.lease, 'host');
    } finally {
      this.searching = false;
    }
  }

  /** Sub-issues that are idle have noticed nothing, so all are told. */
  private adopt(lease: Lease): void {
    const before = this.lease;
    if (before && lease.epoch <= before.epoch) return;
    this.lease = lease;
    if (before && before.host !== lease.host) {
      this.journal.note(
        'info',
        `${before.host} is gone. Going on at ${lease.host}, from a checkpoint.`,
      );
    }
    this.children.forward(hostFound.name, lease);
    this.journal.changed();
  }

  private followLead(lease?: Lease): void {
    if (!this.spec.parent || typeof lease?.host !== 'string' || !(lease.epoch > 0)) {
      return this.journal.note('ignored', 'hostFound was ignored. It is no word from a lead.');
    }
    this.answers += 1;
    this.adopt(lease);
  }

  /** A run must be able to end though no host will take it. */
  private async untilClosed(search: () => Promise<void>): Promise<void> {
    const scope = new CancellationScope();
    let over = false;
    void CancellationScope.nonCancellable(async () => {
      await condition(() => over || this.pace.closing);
      if (over || (await condition(() => over, CLOSING_PATIENCE, { summary: 'Wait for a host' }))) {
        return;
      }
      this.gaveUp = true;
      scope.cancel();
    });
    try {
      if (!this.gaveUp) await scope.run(search);
    } catch (error) {
      if (!this.gaveUp) throw error;
    } finally {
      over = true;
    }
    if (this.gaveUp) throw ApplicationFailure.nonRetryable('No host could take the run.');
  }

  private async claim(before: Lease | null, loss?: Loss): Promise<Lease> {
    const { spec } = this;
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
    if (asked && before) return before;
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
    return { ...found, epoch: (before?.epoch ?? 0) + 1 };
  }

  /** False when there is no lead, or it was terminated. */
  private async askLead(lost: { epoch: number; loss: Loss }): Promise<boolean> {
    const { id, parent } = this.spec;
    if (!parent) return false;
    const { answers } = this;
    // Asking again finds out about a lead that was terminated before it could answer.
    while (this.answers === answers) {
      try {
        await getExternalWorkflowHandle(parent.id).signal(hostLost, { ...lost, child: id });
      } catch (error) {
        if (isCancellation(error)) throw error;
        return false;
      }
      await condition(() => this.answers > answers, '1 hour', { summary: 'Wait for the lead' });
    }
    return true;
  }

  private async serveChild(report?: { child: string; epoch: number; loss: Loss }): Promise<void> {
    if (!report || !this.children.has(report.child)) {
      return this.journal.note('ignored', 'hostLost was ignored. It names no sub-issue.');
    }
    await CancellationScope.nonCancellable(async () => {
      await getExternalWorkflowHandle(report.child).signal(hostFound, await this.findLease(report));
      // Either of the two may have ended meanwhile.
    }).catch(() => {});
  }
}
