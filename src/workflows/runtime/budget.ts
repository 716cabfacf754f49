// Leave to take a turn. One budget serves a whole tree, so a child asks its lead.
import { totalUsage } from '../../domain/run/state.js';
import type { LiveRun } from './live-run.js';

async function ownBudget(run: LiveRun): Promise<void> {
  const { state, spec } = run;
  const { costUsd, inputTokens, outputTokens } = totalUsage(state);
  const [usd, tokens] = [costUsd ?? 0, inputTokens + outputTokens];
  if (state.budgetUsd !== null && usd >= state.budgetUsd) {
    await run.gates.ask(
      'budget',
      `The run has spent $${usd.toFixed(2)} of its budget of $${state.budgetUsd.toFixed(2)}.`,
    );
    state.budgetUsd = usd + (spec.limits.budgetUsd ?? 0);
  }
  if (state.budgetTokens !== null && tokens >= state.budgetTokens) {
    await run.gates.ask(
      'budget',
      `The run has used ${tokens} tokens of its budget of ${state.budgetTokens}.`,
    );
    state.budgetTokens = tokens + (spec.limits.budgetTokens ?? 0);
  }
}

async function obtain(run: LiveRun): Promise<void> {
  const { lead, state } = run;
  if (!lead) return ownBudget(run);
  if (lead.holdsPlace && state.budgetUsd === null && state.budgetTokens === null) return;
  await lead.ask({ kind: 'asks' }, ['go']);
  lead.holdsPlace = true;
}

/** One at a time, so that however many children ask, a person is asked once. */
export function permitTurn(run: LiveRun): Promise<void> {
  const permit = run.permits.then(() => obtain(run));
  run.permits = permit.catch(() => {});
  return permit;
}
