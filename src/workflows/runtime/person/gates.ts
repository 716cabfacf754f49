// The one way in which a run waits for a person.
import { condition } from '@temporalio/workflow';
import {
  type Answer,
  type Choice,
  choicesOf,
  type Gate,
  type GateKind,
} from '../../../domain/gates/gate.js';
import { clip, oneLine } from '../../../domain/text.js';
import type { Needed } from '../../../domain/eval/eval.js';

const GATE_TEXT_CHARS = 6000;
const NEEDED_CHARS = 600;

/** Thrown when a person ends the run at a gate. */
export class EndedByPerson extends Error {
  constructor(readonly ending: 'rejected' | 'cancelled') {
    super(ending);
  }
}

interface OpenGate {
  gate: Gate;
  /** Setting it lets the run go on. */
  answer?: Answer;
}

type Options<Kind extends GateKind> = Partial<
  Pick<Gate, 'id' | 'questions' | 'subIssue' | 'asked'>
> & { choices?: Choice<Kind>[] };
type Chosen<Kind extends GateKind> = Answer<Exclude<Choice<Kind>, 'abort'>>;

/** Gets an attempt's answer from elsewhere, in the place of a gate. */
export type Relay = (kind: GateKind, text: string, choices: string[]) => Promise<Answer>;

export class Gates {
  /** No gate opens while this is set. */
  held = false;
  /** The gate that ended a run which may ask nobody. */
  needed: Needed | undefined;
  private all: OpenGate[] = [];

  constructor(
    /** How many of each kind the run has opened. */
    readonly opened: Partial<Record<GateKind, number>>,
    private readonly onOpen: (gate: Gate) => void,
    private readonly relay?: Relay,
    private readonly asksNobody = false,
  ) {}

  get unanswered(): Gate[] {
    return this.all.filter((open) => !open.answer).map((open) => open.gate);
  }

  find(id: string): OpenGate | undefined {
    return this.all.find((open) => open.gate.id === id && !open.answer);
  }

  /** Opens a gate, and waits for as long as it takes. `abort` ends the run from any gate. */
  ask<Kind extends GateKind>(kind: Kind, text: string, options: Options<Kind> = {}) {
    return this.askUnless(() => false, kind, text, options) as Promise<Chosen<Kind>>;
  }

  /** As `ask`, but closes the gate with no answer once the question is `moot`. */
  async askUnless<Kind extends GateKind>(
    moot: () => boolean,
    kind: Kind,
    text: string,
    options: Options<Kind>,
  ): Promise<Chosen<Kind> | undefined> {
    if (this.relay) {
      return this.relay(kind, text, options.choices ?? choicesOf(kind)) as Promise<Chosen<Kind>>;
    }
    if (this.asksNobody) {
      this.needed ??= { kind, text: oneLine(text, NEEDED_CHARS) };
      throw new EndedByPerson('cancelled');
    }
    if (this.held) await condition(() => !this.held);
    const number = (this.opened[kind] ?? 0) + 1;
    this.opened[kind] = number;
    const defaults = { id: `${kind}-${number}`, choices: choicesOf(kind) };
    const open: OpenGate = {
      gate: { ...defaults, kind, text: clip(text, GATE_TEXT_CHARS), ...options },
    };
    this.all.push(open);
    this.onOpen(open.gate);
    try {
      await condition(() => open.answer !== undefined || moot());
    } finally {
      this.all = this.all.filter((other) => other !== open);
    }
    if (open.answer?.choice === 'abort') throw new EndedByPerson('cancelled');
    return open.answer as Chosen<Kind> | undefined;
  }
}
