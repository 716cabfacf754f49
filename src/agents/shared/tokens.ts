import type { Usage } from '../../domain/run/turns/usage.js';

export type Tokens = Pick<Usage, 'inputTokens' | 'outputTokens'>;

/** The part of a running total that has not been reported yet. */
export function tokensBeyond(total: Tokens, reported: Tokens): Usage {
  return {
    inputTokens: Math.max(0, total.inputTokens - reported.inputTokens),
    outputTokens: Math.max(0, total.outputTokens - reported.outputTokens),
    costUsd: null,
  };
}
