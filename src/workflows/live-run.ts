// A run while its workflow executes: its state, its open gates, and what it publishes of both.
import { condition, sleep, upsertMemo } from '@temporalio/workflow';
import { type Answer, type Choice, choicesOf, type Gate, type GateKind } from '../domain/gate.js';
import type { RunSpec } from '../domain/spec.js';
import { initialState, type RunInput, type RunState } from '../domain/state.js';
import {
  type Ending,
  type Position,
  type RunEvent,
  type RunStatus,
  type Stage,
  statusOf,
} from '../domain/status.js';
import { clip, oneLine } from '../domain/text.js';
import type { TurnTraces } from '../domain/turn.js';
import { addUsage, NO_USAGE } from '../domain/usage.js';

const KEPT_WARNINGS = 20;
const GATE_TEXT_CHARS = 6000;

/** Thrown when a person ends the run at a gate. */
export class EndedByPerson extends Error {
  constructor(readonly ending: 'rejected' | 'cancelled') {
    super(ending);
  }
}

export interface OpenGate {
  gate: Gate;
  answer?: Answer;
}

export class LiveRun {
  readonly spec: RunSpec;
  readonly state: RunState;
  stage: Stage = 'prepare';
  paused = false;
  /** Set once the process is over, after which no signal is taken. */
  closing = false;
  /** Settles when the verify checkout is free of the baseline. */
  baselineTaken: Promise<void> = Promise.resolve();

  private ending: { state: Ending; error: string | null } | null = null;
  private gates: OpenGate[] = [];
  private waitingUntil: string | null = null;
  private readonly inFlight = { foreground: 0, background: 0 };
  private published = '';

  constructor({ spec, resumed }: RunInput) {
    this.spec = spec;
    this.state = resumed?.state ?? initialState(spec);
  }

  get status(): RunStatus {
    const gates = this.gates.filter((open) => !open.answer).map((open) => open.gate);
    const held = this.paused && this.inFlight.foreground === 0;
    const position: Position = {
      state: held ? 'paused' : gates.length > 0 ? 'waiting' : 'running',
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
    if (serialised !== this.published) upsertMemo({ status });
    this.published = serialised;
  }

  note(kind: RunEvent['kind'], text: string, request?: string): void {
    const at = new Date().toISOString();
    const event: RunEvent = { at, kind, stage: this.stage, text: oneLine(text, 1000), request };
    upsertMemo({ event });
  }

  warn(text: string): void {
    this.state.warnings = [...this.state.warnings, clip(text, 1000)].slice(-KEPT_WARNINGS);
    this.note('warning', text);
  }

  /** Records what a turn left behind, and moves on to the next. */
  account({ role, conversation, usage, warnings }: TurnTraces, interrupted: boolean): void {
    const { state } = this;
    state.turn += 1;
    state.interrupted = interrupted;
    state.conversations[role] = conversation ?? undefined;
    state.usage[role] = addUsage(state.usage[role] ?? NO_USAGE, usage);
    for (const warning of warnings) this.warn(warning);
  }

  /** Runs an activity of the current stage, once the run is not paused. */
  async perform<T>(activity: () => Promise<T>): Promise<T> {
    await this.unpaused();
    return this.track('foreground', activity);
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

  /** Opens a gate, and waits for as long as it takes. `abort` ends the run from any gate. */
  async ask<Kind extends GateKind>(
    kind: Kind,
    text: string,
    options: Partial<Pick<Gate, 'id' | 'questions'>> & { choices?: Choice<Kind>[] } = {},
  ): Promise<Answer<Exclude<Choice<Kind>, 'abort'>>> {
    const number = (this.state.gatesOpened[kind] ?? 0) + 1;
    this.state.gatesOpened[kind] = number;
    const defaults = { id: `${kind}-${number}`, choices: choicesOf(kind) };
    const open: OpenGate = {
      gate: { ...defaults, kind, text: clip(text, GATE_TEXT_CHARS), ...options },
    };
    this.gates.push(open);
    this.publish();
    try {
      await condition(() => open.answer !== undefined);
    } finally {
      this.gates = this.gates.filter((other) => other !== open);
    }
    if (open.answer?.choice === 'abort') throw new EndedByPerson('cancelled');
    return open.answer as Answer<Exclude<Choice<Kind>, 'abort'>>;
  }

  openGate(id: string): OpenGate | undefined {
    return this.gates.find((open) => open.gate.id === id && !open.answer);
  }

  end(state: Ending, error: string | null): void {
    this.ending = { state, error };
    this.publish();
  }
}
