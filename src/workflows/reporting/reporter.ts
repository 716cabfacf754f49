// Keeps a run's issue in step with it, in the background: the run itself never waits for a comment.
import { CancellationScope, condition, workflowInfo } from '@temporalio/workflow';
import type { Comment } from '../../activities/forge/forge.js';
import { type Digest, digestOf } from '../../domain/forge/digest.js';
import type { Gate } from '../../domain/gates/gate.js';
import {
  type Attempted,
  type ForgeState,
  newForgeState,
  sourceOf,
  threadOf,
} from '../../domain/forge/forge.js';
import { may } from '../../domain/forge/authority.js';
import { reportOf } from '../../domain/render/markdown/panel-report.js';
import type { RunStatus } from '../../domain/run/status.js';
import { clip } from '../../domain/text.js';
import type { Core } from '../runtime/core.js';
import { attempt, type Call, retryOutage, pauseAfter } from './outages.js';

const FINDINGS_CHARS = 60_000;

const isSettled = (outcome: Attempted<unknown>) => 'value' in outcome || outcome.trouble.lasting;

export class Reporter {
  private gates: { gate: Gate; digest: Digest }[] = [];
  private shown = '';
  private behind = false;
  private stopped = false;
  private keepingUp: Promise<void> | undefined;
  private readonly complaints = new Set<string>();

  constructor(
    /** Undefined until the run has done something on the forge. */
    public state: ForgeState | undefined,
    private readonly run: Omit<Core, 'edits' | 'children'>,
    private readonly status: () => RunStatus,
  ) {}

  get record(): ForgeState {
    return (this.state ??= newForgeState());
  }

  private get comments(): boolean {
    const { github, verify, panel } = this.run.spec();
    // Such a run only begins a watch, and the authority is the watcher's.
    if (verify && !panel) return false;
    return github !== undefined && may(github, 'comment') && threadOf(github) !== null;
  }

  private get ticks(): boolean {
    const { github } = this.run.spec();
    return may(github, 'issues') && Boolean(github?.ticket);
  }

  /** Something may have changed. */
  nudge(): void {
    if (!this.comments && !this.ticks) return;
    this.behind = true;
    // A cancelled write could still arrive after the check for duplicates, and be posted twice.
    this.keepingUp ??= CancellationScope.nonCancellable(() => this.keepUp());
  }

  gateOpened(gate: Gate): void {
    if (this.comments) this.gates.push({ gate, digest: this.digest(this.status()) });
  }

  /** Ends the background work, once the write under way is over. */
  stop(): Promise<void> | undefined {
    this.stopped = true;
    return this.keepingUp;
  }

  /** Posts the final report. A run that is done waits for the forge; one that is cut short tries once. */
  async finish(ending: Pick<RunStatus, 'state' | 'error'>): Promise<void> {
    if (!this.comments && !this.ticks) return;
    const { run } = this;
    const done = ending.state === 'done';
    if (done) run.journal.stage = 'report';
    // A lead passes `resume` on only to those that it has yet to integrate.
    if (run.lead) run.pace.paused = false;
    await this.stop();

    const status = () => ({ ...this.status(), ...ending, gates: [] });
    let reachable = true;
    const make = async (write: Call<unknown>) => {
      if (!reachable) return;
      const release = () => run.lead?.report({ kind: 'delayed' });
      const outcome = await (done ? retryOutage(run, write, release) : attempt(write));
      reachable = isSettled(outcome);
      this.complain(outcome);
    };
    for (const write of [...this.gateReports(), ...this.boxTicks()]) await make(write);
    if (this.ticks) await make(() => this.compareBoxes());
    if (!this.comments) return;
    // A run may be cut short again after it is resumed, but it is done only once.
    const name = done ? 'done' : `${ending.state}/${workflowInfo().runId}`;
    const comment = { kind: 'end', findings: this.findings() } as const;
    await make(() => this.report(name, comment, this.digest(status())));
    for (const write of this.statusUpdate(status)) await make(write);
  }

  private async keepUp(): Promise<void> {
    for (let failures = 0; ;) {
      await condition(() => this.behind || this.stopped);
      if (this.stopped) return;
      this.behind = false;
      const due = [
        ...this.statusUpdate(() => this.status()),
        ...this.gateReports(),
        ...this.boxTicks(),
      ];
      for (const write of due) {
        const outcome = await attempt(write);
        if ('trouble' in outcome && !outcome.trouble.lasting) {
          if (failures === 0) {
            this.run.journal.note('info', `${outcome.trouble.message} The report is delayed.`);
          }
          await condition(
            () => this.stopped,
            pauseAfter(this.run.spec().limits.backoffMs, outcome.trouble, failures++),
          );
          // Nobody needs to be asked what has been answered meanwhile.
          this.gates = this.gates.filter(({ gate }) => this.run.gates.find(gate.id));
          this.behind = true;
          break;
        }
        failures = 0;
        this.complain(outcome);
        if (!this.stopped) this.run.journal.changed();
      }
    }
  }

  private complain(outcome: Attempted<unknown>): void {
    if ('value' in outcome || this.complaints.has(outcome.trouble.message)) return;
    this.complaints.add(outcome.trouble.message);
    this.run.journal.warn(`The issue was not brought up to date. ${outcome.trouble.message}`);
  }

  private digest(status: RunStatus): Digest {
    return digestOf(this.run.spec(), this.run.snapshot(), status);
  }

  private findings(): string | null {
    const [spec, state] = [this.run.spec(), this.run.snapshot()];
    if (!spec.panel || !state.panel?.conclusion) return null;
    const { seats, conclusion } = state.panel;
    return clip(reportOf(spec.panel.template, spec.task.text, seats, conclusion), FINDINGS_CHARS);
  }

  private statusUpdate(status: () => RunStatus): Call<unknown>[] {
    const { run } = this;
    const spec = run.spec();
    if (!this.comments || !spec.github || !sourceOf(spec.github)) return [];
    const digest = this.digest(status());
    const shown = JSON.stringify(digest);
    const input = { spec, name: 'status', comment: { kind: 'status' } as const, digest };
    const write = async () => {
      const outcome = await run.activities('Update the status comment').postComment(input);
      if ('value' in outcome) this.record.statusComment = outcome.value;
      if (isSettled(outcome)) this.shown = shown;
      return outcome;
    };
    return shown === this.shown ? [] : [write];
  }

  private gateReports(): Call<unknown>[] {
    return this.gates.map((entry) => async () => {
      const { gate, digest } = entry;
      const name = `gate/${gate.id}${gate.asked ? `/${gate.asked}` : ''}`;
      const outcome = await this.report(name, { kind: 'gate', gate }, digest);
      if (isSettled(outcome)) this.gates = this.gates.filter((other) => other !== entry);
      return outcome;
    });
  }

  private async report(name: string, comment: Comment, digest: Digest) {
    const { run } = this;
    const input = { spec: run.spec(), name, comment, digest };
    const outcome = await run.activities('Report on the issue').postComment(input);
    if ('value' in outcome) {
      this.record.report = outcome.value;
      run.lead?.report({ kind: 'reported', url: outcome.value });
    }
    return outcome;
  }

  /** Once each: a box that someone unticks stays so, and is reported at the end. */
  private boxTicks(): Call<unknown>[] {
    const { run } = this;
    if (!this.ticks) return [];
    const { settled } = this.record;
    return run
      .snapshot()
      .conditions.filter(
        ({ id, cleared, holds }) => cleared && !holds && !settled.includes(`tick/${id}`),
      )
      .map((each) => async () => {
        const input = { spec: run.spec(), condition: each };
        const outcome = await run.activities(`Tick ${each.id}`).tickBox(input);
        if (isSettled(outcome)) settled.push(`tick/${each.id}`);
        return outcome;
      });
  }

  private async compareBoxes() {
    const { run } = this;
    const input = { spec: run.spec(), record: run.snapshot().conditions };
    const outcome = await run.activities('Compare the boxes').compareBoxes(input);
    if ('value' in outcome) {
      this.record.differences = outcome.value;
      for (const difference of outcome.value) run.journal.warn(difference);
    }
    return outcome;
  }
}
