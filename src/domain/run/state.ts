// All that a run knows, as plain data: the form in which it is saved, resumed and shown. While the
// workflow runs, each part has one owner, and nothing holds the whole.
import { type AttemptsState, newAttempts } from '../attempts/state.js';
import type { ForgeState } from '../forge/forge.js';
import type { GateKind } from '../gates/gate.js';
import type { Plan } from '../handoffs/handoffs.js';
import { type Panel, BEFORE_FIRST_TURN } from '../team/panel.js';
import type { Team } from '../team/team.js';
import type { BaselineState, CheckoutState } from './checkout.js';
import type { PlanningState } from './progress/planning.js';
import type { RoundsState } from './progress/rounds.js';
import type { Lease, RunSpec } from './spec.js';
import type { Stage } from './stage.js';
import type { SteeringState } from './progress/steering.js';
import type { Step } from './steps.js';
import type { TurnsState } from './turns/turn.js';
import type { SandboxState } from '../sandbox/sandbox.js';
import { type EvalState, type Needed, newEvalState } from '../eval/eval.js';

export interface RunState
  extends
    CheckoutState,
    PlanningState,
    RoundsState,
    BaselineState,
    SteeringState,
    TurnsState,
    SandboxState {
  lease: Lease | null;
  team: Team | null;
  panel: Panel | null;
  attempts?: AttemptsState;
  github?: ForgeState;
  eval?: EvalState;
  /** The gate at which a trial ended. */
  needed?: Needed;
  /** The time, in a reader's turn, from which a person may have edited the work checkout. */
  editable?: { turn: number; since: number };
  budgetUsd: number | null;
  budgetTokens: number | null;
  gatesOpened: Partial<Record<GateKind, number>>;
  /** Things that went wrong on the way and that the person should hear of. */
  warnings: string[];
}

/** Where an execution stood when it continued as new. One that is resumed begins at the first step. */
export interface Continuation {
  /** An eval has none: its state says what comes next. */
  step?: Step;
  stage: Stage;
  paused: boolean;
  editsExpected: boolean;
  /** What a sub-issue's lead believes of it. */
  lead?: { standing: 'running' | 'waiting'; holdsPlace: boolean };
}

/** The workflow's argument. A run that is resumed or continued has the last execution's state. */
export interface RunInput {
  spec: RunSpec;
  /** A plan that a person wrote, as a graph of sub-issues. */
  plan?: Plan;
  /** What a sub-issue's lead was told before it started. */
  messages?: string[];
  /** What an attempt, or a follow-up that takes one, has from the run that made the plan. */
  startsWith?: Partial<RunState>;
  /** A sub-issue starts on its lead's host. */
  lease?: Lease;
  resumed?: { state: RunState; execution: string };
  continued?: Continuation;
}

export function initialState(input: RunInput): RunState {
  const { spec, plan, messages = [], startsWith, resumed } = input;
  if (resumed) return resumed.state;
  return {
    base: spec.base,
    lease: null,
    team: null,
    panel: spec.panel && { lead: { ...BEFORE_FIRST_TURN }, seats: [], conclusion: null },
    attempts: newAttempts(spec),
    eval: spec.eval && newEvalState(),
    lettersNoted: [],
    reassigned: [],
    branchAt: null,
    project: null,
    setup: 'pending',
    baseline: null,
    checkRetries: 0,
    exploration: null,
    plan: plan ?? null,
    planRevision: plan ? 1 : 0,
    leadRefusals: 0,
    planFeedback: null,
    revisionNotes: [],
    approval: null,
    conditions: spec.stopConditions.map((condition) => ({ ...condition })),
    messages,
    messagesGiven: 0,
    round: 0,
    roundCap: spec.limits.rounds,
    current: {},
    previous: null,
    exchanges: [],
    excusedTests: [],
    requested: false,
    escalated: false,
    turn: 1,
    interrupted: false,
    conversations: {},
    usage: {},
    budgetUsd: spec.limits.budgetUsd,
    budgetTokens: spec.limits.budgetTokens,
    gatesOpened: {},
    warnings: [],
    result: null,
    ...startsWith,
  };
}
