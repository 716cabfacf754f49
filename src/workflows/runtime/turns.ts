// Gets a hand-off from a role, through outages, usage limits and budgets. No stage is ever skipped.
import type { TurnInput } from '../../activities/turns/turn.js';
import { pick } from '../../domain/pick.js';
import { howToRetry, TROUBLE, troubleOf } from '../../domain/render/agent-trouble.js';
import { accessOf, type Role } from '../../domain/run/turns/role.js';
import { turnStateOf } from '../../domain/run/turns/turn-state.js';
import {
  remedyFor,
  type TurnFailure,
  type TurnOutcome,
  type TurnResult,
  type TurnsState,
  type TurnTraces,
} from '../../domain/run/turns/turn.js';
import { addUsage, NO_USAGE } from '../../domain/run/turns/usage.js';
import { type Spending, spentTurn } from '../../domain/upkeep/cost.js';
import type { Budget } from './budget.js';
import type { Core } from './core.js';
import { countSpending } from './status/visibility.js';

export class Turns {
  /** Of this execution alone, so it is no part of the state. */
  readonly spending: Spending = { turns: [], unfinished: 0 };
  private readonly own: TurnsState;
  /** How many usage limits have been waited out since the last hand-off. */
  private waits = 0;

  constructor(
    saved: TurnsState,
    private readonly run: Omit<Core, 'activities' | 'lead' | 'children'>,
    private readonly budget: Budget,
  ) {
    this.own = pick(saved, ['turn', 'interrupted', 'conversations', 'usage', 'lettersNoted']);
  }

  get state(): Readonly<TurnsState> {
    return this.own;
  }

  /** A role's turn in the work checkout. */
  take<Outcome extends TurnOutcome<unknown>>(
    role: Role,
    activity: (input: TurnInput) => Promise<Outcome>,
  ) {
    const { spec, snapshot, edits } = this.run;
    const call = () => activity({ spec: spec(), state: turnStateOf(snapshot(), role) });
    const takeTurn = async () => {
      const outcome = await this.attempt(
        accessOf(role) === 'read' ? () => edits.whileReading(call) : call,
      );
      this.end(outcome, 'failure' in outcome);
      return outcome;
    };
    return this.untilHandoff(role, takeTurn, () => (this.own.conversations[role] = undefined));
  }

  /** One attempt, once the run may spend. */
  async attempt<Outcome extends TurnResult<unknown>>(
    activity: () => Promise<Outcome>,
  ): Promise<Outcome> {
    // First, because a paused child gives up its place, and must ask for it again.
    await this.run.pace.unpaused();
    await this.budget.permitTurn();
    this.spending.unfinished += 1;
    const outcome = await this.run.perform(activity);
    if ('handoff' in outcome) this.waits = 0;
    return outcome;
  }

  /** Repeats `takeTurn` until there is a hand-off. */
  async untilHandoff<Outcome extends TurnResult<unknown>>(
    role: Role,
    takeTurn: () => Promise<Outcome>,
    forget: () => void,
  ): Promise<Extract<Outcome, { handoff: unknown }>> {
    for (let retries = 0; ;) {
      const outcome: TurnResult<unknown> = await takeTurn();
      if ('handoff' in outcome) return outcome as Extract<Outcome, { handoff: unknown }>;
      retries = await this.handleAgentFailure(role, outcome.failure, retries, forget);
    }
  }

  /**
   * Waits out a failure, or asks a person about it. Returns how many retries have now been used.
   * `forget` drops the conversation, which may itself be what is broken.
   */
  async handleAgentFailure(
    role: Role,
    failure: TurnFailure,
    retries: number,
    forget: () => void,
  ): Promise<number> {
    const { snapshot, journal, pace, gates } = this.run;
    const spec = this.run.spec();
    const trouble = troubleOf(spec, role, failure);
    const remedy = remedyFor(failure, {
      retries,
      waits: this.waits,
      ...spec.limits,
      now: Date.now(),
    });
    if (remedy.action === 'ask') {
      // An attempt ends here, so it has no gate to answer.
      const mend =
        failure.kind === 'auth' && !spec.attempt
          ? `\n${howToRetry(spec, snapshot().lease?.host, failure)}`
          : '';
      if (failure.kind === 'other') forget();
      await gates.ask('agent_unavailable', trouble + mend);
      return 0;
    }
    if (remedy.action === 'wait') this.waits += 1;
    journal.note('info', trouble);
    await pace.wait(remedy.delayMs, `The ${role} ${TROUBLE[failure.kind]}`);
    return remedy.action === 'retry' ? retries + 1 : retries;
  }

  /** Those of the run that this one follows. */
  continueConversations(earlier: TurnsState['conversations']): void {
    this.own.conversations = { ...earlier };
  }

  /** For other work than that of the last turn, whose receipt must not be taken for the next one's. */
  switchConversations(others: TurnsState['conversations']): void {
    this.takeNumber();
    this.own.interrupted = false;
    this.own.conversations = others;
  }

  /** Uses up a turn's number, and returns it. */
  takeNumber(): number {
    return this.own.turn++;
  }

  /** Records what a turn left behind, and moves on to the next. */
  end(traces: TurnTraces, interrupted: boolean): void {
    this.takeNumber();
    this.own.interrupted = interrupted;
    this.own.conversations[traces.role] = traces.conversation ?? undefined;
    this.record(traces);
  }

  record(traces: TurnTraces & Partial<TurnResult<unknown>>): void {
    const { role, usage, warnings, sent = [] } = traces;
    const { own } = this;
    const { journal } = this.run;
    for (const { id, from, to, text } of sent.filter(({ id }) => !own.lettersNoted.includes(id))) {
      own.lettersNoted.push(id);
      journal.record({
        type: 'message',
        message: { from, to, text, at: new Date().toISOString() },
      });
      journal.note('info', `${from} to ${to}: ${text}`);
    }
    own.usage[role] = addUsage(own.usage[role] ?? NO_USAGE, usage);
    countSpending(role, usage);
    this.addSpending(traces);
    for (const warning of warnings) journal.warn(warning);
  }

  private addSpending(traces: TurnTraces): void {
    const { spending, run } = this;
    const when = { at: new Date().toISOString(), escalated: run.snapshot().escalated };
    const turn = spentTurn(traces, run.spec().roles[traces.role], when);
    if (turn) spending.turns.push(turn);
    spending.unfinished = Math.max(spending.unfinished - 1, 0);
  }
}
