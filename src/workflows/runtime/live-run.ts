// A run while its workflow executes: its state, what it has under way, and what it publishes of both.
import { type ActivityOptions, condition, patched, sleep, upsertMemo } from '@temporalio/workflow';
import type { Activities } from '../../activities/index.js';
import { LOW_DISK } from '../../domain/errors.js';
import { HOST_TROUBLE } from '../../domain/run/fleet.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { initialState, type RunInput, type RunState, usageByRole } from '../../domain/run/state.js';
import {
  AT_THE_START,
  type Ending,
  type Position,
  type RunEvent,
  type RunStatus,
  type Stage,
  statusOf,
} from '../../domain/run/status.js';
import { clip, oneLine } from '../../domain/text.js';
import type { TurnResult, TurnTraces } from '../../domain/run/turn.js';
import { addUsage, NO_USAGE } from '../../domain/run/usage.js';
import { activitiesOf } from './activities.js';
import { ChildRuns } from '../team/child-runs.js';
import { Edits, keepsEdits } from './edits.js';
import { reasonOf } from './failures.js';
import { Gates } from './gates.js';
import { LeadLink } from '../team/lead-link.js';
import { Placement } from './hosts.js';
import { Reporter } from '../reporting/reporter.js';
import { TemporalVisibility } from './visibility.js';

const KEPT_WARNINGS = 20;

/** The failures of an activity that a person can mend. */
const GATE_FOR: Record<string, 'disk' | 'host' | undefined> = {
  [LOW_DISK]: 'disk',
  [HOST_TROUBLE]: 'host',
};

export class LiveRun {
  readonly state: RunState;
  /** The line to this run's lead, when it is a sub-issue. */
  readonly lead: LeadLink | null;
  readonly gates = new Gates(this);
  readonly edits = new Edits(this);
  readonly crew = new ChildRuns(this);
  readonly reporter = new Reporter(this);
  readonly placement: Placement;
  readonly showcase: TemporalVisibility;
  /** The requests for a turn, in order. */
  permits: Promise<void> = Promise.resolve();
  stage: Stage = 'prepare';
  paused = false;
  /** How many usage limits have been waited out since the last hand-off. */
  waits = 0;
  /** Set once the process is over, after which no signal is taken. */
  closing = false;
  /** Settles when the verify checkout is free of the baseline. */
  baselineTaken: Promise<void> = Promise.resolve();

  private ending: { state: Ending; error: string | null } | null = null;
  private waitingUntil: string | null = null;
  private readonly inFlight = { foreground: 0, background: 0 };
  private published = '';

  /** What this run's lead believes of it. */
  reportedAs: 'running' | 'waiting' = 'running';

  constructor(readonly input: RunInput) {
    const { parent } = input.spec;
    this.state = initialState(input);
    this.lead =
      parent &&
      new LeadLink(parent.id, () => ({ key: parent.key, usage: usageByRole(this.state) }));
    this.placement = new Placement(this);
    this.showcase = new TemporalVisibility(statusOf(this.spec, this.state, AT_THE_START));
  }

  get spec(): RunSpec {
    const { base, branch = this.input.spec.branch } = this.state;
    return { ...this.input.spec, base, branch };
  }

  get status(): RunStatus {
    const gates = this.gates.unanswered;
    const crew = this.crew.standing(gates);
    const still =
      crew !== 'moving' &&
      (this.inFlight.foreground === 0 || (gates.length > 0 && !this.state.team));
    const needsPerson = gates.length > 0 || crew === 'waiting';
    // A reader works on beside another step's gate, and a lead may be integrating what was offered.
    const inUse = this.edits.reader === 'working' || this.lead?.offering;
    const held = still && !(inUse && this.edits.expected);
    const position: Position = {
      state: held && this.paused ? 'paused' : still && needsPerson ? 'waiting' : 'running',
      ...(this.paused && !held && !this.ending && patched('pausing') && { pausing: true }),
      stage: this.stage,
      gates,
      waitingUntil: this.waitingUntil,
      error: null,
      ...this.ending,
    };
    return statusOf(this.spec, this.state, position);
  }

  publish(): void {
    const { status } = this;
    const serialised = JSON.stringify(status);
    if (serialised !== this.published) {
      upsertMemo({ status });
      this.showcase.show(status, this.state.plan);
    }
    this.published = serialised;
    this.reporter.nudge();

    const standing = status.state === 'running' ? 'running' : 'waiting';
    if (standing !== this.reportedAs && !this.closing) this.lead?.report({ kind: standing });
    this.reportedAs = standing;
  }

  note(kind: RunEvent['kind'], text: string, request?: string): void {
    const at = new Date().toISOString();
    const event: RunEvent = { at, kind, stage: this.stage, text: oneLine(text, 1000), request };
    upsertMemo({ event });
  }

  /** Lets this sub-issue change paths that it does not own. */
  grant(paths: string[]): void {
    this.state.reassigned.push(...paths);
    this.lead?.report({ kind: 'reassigned', paths });
  }

  warn(text: string): void {
    this.state.warnings = [...this.state.warnings, clip(text, 1000)].slice(-KEPT_WARNINGS);
    this.note('warning', text);
  }

  /** Records what a turn left behind, and moves on to the next. */
  account(traces: TurnTraces, interrupted: boolean): void {
    const { state } = this;
    state.turn += 1;
    state.interrupted = interrupted;
    state.conversations[traces.role] = traces.conversation ?? undefined;
    this.record(traces);
  }

  record({
    role,
    usage,
    warnings,
    sent = [],
  }: TurnTraces & Partial<Pick<TurnResult<unknown>, 'sent'>>): void {
    const { state } = this;
    for (const { id, from, to, text } of sent.filter(
      (letter) => !state.lettersNoted.includes(letter.id),
    )) {
      state.lettersNoted.push(id);
      this.note('info', `${from} to ${to}: ${text}`);
    }
    state.usage[role] = addUsage(state.usage[role] ?? NO_USAGE, usage);
    this.showcase.spend(role, usage);
    for (const warning of warnings) this.warn(warning);
  }

  /** The activities, labelled with `summary` on the Temporal UI's timeline. */
  activities(summary: string, options: ActivityOptions = {}): Activities {
    return activitiesOf(this, { summary, ...options });
  }

  /** Runs an activity of the current stage, once the run is not paused, and its host is in order. */
  async perform<T>(activity: () => Promise<T>): Promise<T> {
    for (;;) {
      await this.unpaused();
      try {
        return await this.track('foreground', activity);
      } catch (error) {
        const reason = reasonOf(error);
        const kind = GATE_FOR[reason?.type ?? ''];
        if (!reason || !kind) throw error;
        // A commit that was made before the failure is not made again, and so looks for no edits.
        if (this.stage === 'commit' && keepsEdits()) this.edits.expect();
        await this.gates.ask(kind, reason.message);
      }
    }
  }

  async unpaused(): Promise<void> {
    if (!this.paused) return;
    this.publish();
    await condition(() => !this.paused);
  }

  async track<T>(kind: 'foreground' | 'background', activity: () => Promise<T>): Promise<T> {
    this.inFlight[kind] += 1;
    this.publish();
    try {
      return await activity();
    } finally {
      this.inFlight[kind] -= 1;
    }
  }

  get busy(): boolean {
    return this.inFlight.foreground > 0;
  }

  idle(): Promise<void> {
    return condition(() => this.inFlight.foreground + this.inFlight.background === 0);
  }

  async wait(ms: number, summary: string): Promise<void> {
    this.waitingUntil = new Date(Date.now() + ms).toISOString();
    this.publish();
    try {
      await sleep(ms, { summary });
    } finally {
      this.waitingUntil = null;
    }
  }

  end(state: Ending, error: string | null): void {
    this.ending = { state, error };
    this.publish();
  }
}
