// A watcher's state, and its dealings with the person and with its host.
import {
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
  upsertMemo,
} from '@temporalio/workflow';
import type { WatcherActivities } from '../../activities/pulls/activities.js';
import type { Trouble } from '../../domain/forge/forge.js';
import type { Move } from '../../domain/pulls/moves.js';
import { afterYes, restDuring, type WatchState, withWarning } from '../../domain/pulls/state.js';
import {
  type Ending,
  publishedWatch,
  type PullWatch,
  WATCH_MEMO,
  watchedIn,
} from '../../domain/pulls/watch.js';
import { deliveredNotice, gateNotice, type Notice } from '../../domain/render/notice.js';
import { pauseAfter } from '../reporting/outages.js';
import { hostQueue, type Signals, TASK_QUEUE } from '../signals.js';

export class Watcher {
  readonly spec;
  state: WatchState;
  ending: Ending | undefined;
  /** How many moves in a row have met an outage. */
  failures = 0;
  private polling: CancellationScope | undefined;

  constructor(private readonly input: PullWatch) {
    this.spec = input.spec;
    this.state = input.state;
  }

  get published() {
    return publishedWatch({ ...this.input, state: this.state }, this.ending);
  }

  /** Only one host has a local repository. Any host can fetch a URL. */
  activities(summary: string) {
    const { fleet, repo } = this.spec;
    return proxyActivities<WatcherActivities>({
      summary,
      taskQueue: fleet?.near && !repo.remote ? hostQueue(fleet.near) : TASK_QUEUE,
      startToCloseTimeout: '30 minutes',
      heartbeatTimeout: '20 seconds',
      // For crashes. A poll names its own pause.
      retry: { initialInterval: '1 second', backoffCoefficient: 1 },
    });
  }

  /** With a function, because a signal may have changed the state since the caller read it. */
  change(by: (state: WatchState) => WatchState): void {
    const shown = JSON.stringify(this.published);
    this.state = by(this.state);
    if (JSON.stringify(this.published) !== shown) upsertMemo({ [WATCH_MEMO]: this.published });
  }

  /** Undefined when a person's signal arrived first. */
  async awaitMove(): Promise<Move | undefined> {
    const [scope, { spec, state }] = [new CancellationScope(), this];
    this.polling = scope;
    try {
      const move = await scope.run(() => this.activities('Poll').awaitPullMove(spec, state));
      return this.state === state ? move : undefined;
    } catch (error) {
      if (!isCancellation(error) || CancellationScope.current().consideredCancelled) throw error;
      return undefined;
    } finally {
      this.polling = undefined;
    }
  }

  /** Anyone can send any JSON from the Temporal UI. */
  answer(given?: Partial<Signals['answerGate']> | null): void {
    const { gate } = this.state;
    if (!gate || given?.gate !== gate.id || !gate.choices.includes(given.choice ?? '')) return;
    if (given.choice === 'stop') return this.stop();
    this.change(afterYes);
    this.polling?.cancel();
  }

  stop(): void {
    this.ending ??= 'stopped';
    this.polling?.cancel();
  }

  async waitOutOutage(trouble: Trouble): Promise<void> {
    const text = `It is held up, and will try again. ${trouble.message}`;
    const onto = watchedIn(this.spec).forge.baseBranch ?? undefined;
    this.change((state) => ({ ...state, rest: restDuring(state, text, onto) }));
    const pause = pauseAfter(this.spec.limits.backoffMs, trouble, this.failures++);
    await condition(() => this.ending !== undefined, pause);
  }

  async announceGate(event: 'gate' | 'reminder'): Promise<void> {
    const { gate } = this.state;
    const about = { id: this.spec.id, description: this.input.description };
    if (gate) await this.notify(gateNotice(about, gate, event));
  }

  async finish(): Promise<void> {
    const { spec, state, input } = this;
    // It would go on to spend turns on, and push to, a pull request that nobody watches.
    for (const id of new Set([state.started?.id, state.rest?.run])) {
      if (!id || id === spec.id) continue;
      await getExternalWorkflowHandle(id)
        .cancel()
        // It has ended.
        .catch(() => {});
    }
    const { delivery } = this.published;
    upsertMemo({ [WATCH_MEMO]: this.published });
    if (delivery) await this.notify(deliveredNotice({ ...input, id: spec.id }, delivery));
    await this.activities('Forget the environment').forgetPullWatcher(spec);
  }

  private async notify(notice: Notice): Promise<void> {
    if (!this.spec.notify) return;
    const warnings = await this.activities(notice.title).notifyOfPull(this.spec, notice);
    for (const warning of warnings) this.change((state) => withWarning(state, warning));
  }
}
