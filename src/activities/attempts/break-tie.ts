// The reviewer's turn when the evidence leaves several attempts level.
import type { Suite } from '../../domain/attempts/evidence.js';
import { tieBreakSchema } from '../../domain/handoffs/handoffs.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { tiePrompt } from '../../roles/sections/attempt.js';
import { hideSecretsIn, type SecretDeps } from '../judging/secrets.js';
import { changeBetween } from '../turns/briefing.js';
import { takeTurn, type TurnDeps, type TurnInput } from '../turns/turn.js';

export interface TieInput extends TurnInput {
  tied: { number: number; checkpoint: Checkpoint }[];
  suites: Suite[];
}

export function breakTie(deps: TurnDeps & SecretDeps, { spec, state, tied, suites }: TieInput) {
  const numbers = tied.map(({ number }) => number);
  async function changes() {
    const all = [];
    for (const { number, checkpoint } of tied) {
      await hideSecretsIn(deps, checkpoint);
      const name = `attempt-${number}.diff`;
      all.push({ number, ...(await changeBetween(deps, spec.base.tree, checkpoint.tree, name)) });
    }
    return all;
  }
  return takeTurn(deps, state, {
    role: 'reviewer',
    schema: tieBreakSchema,
    prompt: async (briefing) => tiePrompt(briefing, await changes(), suites),
    problems: ({ attempt }) =>
      attempt === null || numbers.includes(attempt)
        ? []
        : [`"attempt" must be one of ${numbers.join(', ')}.`],
  });
}
