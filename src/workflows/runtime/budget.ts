// Decides whether a turn may start. One budget serves a whole tree, so a child asks its lead.
import { pick } from '../../domain/pick.js';
import type { RunState } from '../../domain/run/state.js';
import { totalUsage } from '../../domain/run/turns/usage.js';
import type { Core } from './core.js';

export class Budget {
  readonly state;
  /** The requests for a turn, in order. */
  private permits = Promise.resolve();

  constructor(
    saved: RunState,
    private readonly run: Pick<Core, 'spec' | 'snapshot' | 'gates' | 'lead'>,
  ) {
    this.state = pick(saved, ['budgetUsd', 'budgetTokens']);
  }

  /** One at a time, so that however many children ask, a person is asked once. */
  permitTurn(): Promise<void> {
    const permit = this.permits.then(() => this.obtain());
    this.permits = permit.catch(() => {});
    return permit;
  }

  private async obtain(): Promise<void> {
    const { lead } = this.run;
    if (!lead) return this.askIfSpent();
    if (lead.holdsPlace && this.state.budgetUsd === null && this.state.budgetTokens === null) {
      return;
    }
    await lead.ask({ kind: 'asks' }, ['go']);
    lead.holdsPlace = true;
  }

  private async askIfSpent(): Promise<void> {
    const { state, run } = this;
    const { limits } = run.spec();
    const { costUsd, inputTokens, outputTokens } = totalUsage(run.snapshot());
    const [usd, tokens] = [costUsd ?? 0, inputTokens + outputTokens];
    if (state.budgetUsd !== null && usd >= state.budgetUsd) {
      await run.gates.ask(
        'budget',
        `The run has spent $${usd.toFixed(2)} of its budget of $${state.budgetUsd.toFixed(2)}.`,
      );
      state.budgetUsd = usd + (limits.budgetUsd ?? 0);
    }
    if (state.budgetTokens !== null && tokens >= state.budgetTokens) {
      await run.gates.ask(
        'budget',
        `The run has used ${tokens} tokens of its budget of ${state.budgetTokens}.`,
      );
      state.budgetTokens = tokens + (limits.budgetTokens ?? 0);
    }
  }
}
