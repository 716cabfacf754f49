// A child's line to its lead: reports go up, and permits and verdicts come down.
import {
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
} from '@temporalio/workflow';
import type { RunStatus } from '../../domain/run/status.js';
import type { ChildReport, LeadReply } from '../../domain/team/team.js';
import type { SignalHandlers } from '../signals.js';

export const childReport = defineSignal<[ChildReport]>('childReport');
export const leadReply = defineSignal<[LeadReply]>('leadReply');

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;
export type Report = Without<ChildReport, 'key' | 'usage'>;

export class LeadLink {
  /** A child that waits gives up its place among those that may work at once. */
  holdsPlace = true;
  /** What the lead believes of this run. */
  standing: 'running' | 'waiting' = 'running';
  /** Its work is in the lead's queue, or being integrated. */
  offering = false;
  readonly signals: SignalHandlers = {
    [leadReply.name]: ["For this run's lead only", (reply) => void this.replies.push(reply)],
  };
  private sent: Promise<void> = Promise.resolve();
  private readonly replies: LeadReply[] = [];

  constructor(
    private readonly leadId: string,
    private readonly about: () => Pick<ChildReport, 'key' | 'usage'>,
  ) {}

  /** Reports arrive in order, even from a run that is being cancelled. */
  report(report: Report): void {
    if (report.kind === 'waiting' || report.kind === 'ready') this.holdsPlace = false;
    const whole = { ...report, ...this.about() };
    const send = () => getExternalWorkflowHandle(this.leadId).signal(childReport, whole);
    // Only a lead that was terminated cannot be reached, and Temporal then cancels this run.
    this.sent = this.sent.then(() => CancellationScope.nonCancellable(send)).catch(() => {});
  }

  /** Tells the lead when the run begins or ceases to wait. */
  showState(state: RunStatus['state']): void {
    const standing = state === 'running' ? 'running' : 'waiting';
    if (standing !== this.standing) this.report({ kind: standing });
    this.standing = standing;
  }

  /** Reports, and waits for one of these replies. */
  async ask<Kind extends LeadReply['kind']>(
    report: Report,
    kinds: Kind[],
  ): Promise<LeadReply & { kind: Kind }> {
    const index = () =>
      this.replies.findIndex((reply) => kinds.some((kind) => kind === reply?.kind));
    this.report(report);
    await condition(() => index() !== -1);
    return this.replies.splice(index(), 1)[0] as LeadReply & { kind: Kind };
  }

  flush(): Promise<void> {
    return this.sent;
  }
}
