// Turns Claude Code's running totals into what was used since the last report.
import path from 'node:path';
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import { addUsage, NO_USAGE, type Usage } from '../../domain/usage.js';
import { readJson, writeJson } from '../../store/files.js';

type Counts = Partial<
  Record<
    'input_tokens' | 'cache_creation_input_tokens' | 'cache_read_input_tokens' | 'output_tokens',
    number | null
  >
>;

/** The tokens in `counts` beyond those in `reported`. */
function beyond(counts: Counts, reported: Usage): Usage {
  const input =
    (counts.input_tokens ?? 0) +
    (counts.cache_creation_input_tokens ?? 0) +
    (counts.cache_read_input_tokens ?? 0);
  return {
    inputTokens: Math.max(0, input - reported.inputTokens),
    outputTokens: Math.max(0, (counts.output_tokens ?? 0) - reported.outputTokens),
    costUsd: null,
  };
}

/** Reports tokens as each reply streams, and cost with the result, which alone carries it. */
export function usageMeter(
  stateDir: string,
  conversation: string,
  report: (usage: Usage) => void,
): (message: SDKMessage) => void {
  let ofTurn = NO_USAGE;
  let ofReply = NO_USAGE;

  function add(usage: Usage): void {
    if (!usage.inputTokens && !usage.outputTokens && !usage.costUsd) return;
    ofTurn = addUsage(ofTurn, usage);
    ofReply = addUsage(ofReply, usage);
    report(usage);
  }

  /** The total covers the whole conversation, so what was reported of it is kept on disk. */
  function newCost(total: number): number | null {
    if (total === 0) return null; // A failed start says zero, whatever was spent before.
    const file = path.join(stateDir, `claude-cost-${conversation}`);
    const reported = readJson<number>(file) ?? 0;
    writeJson(file, total);
    return Math.max(0, total - reported);
  }

  return (message) => {
    if (message.type === 'result') {
      add({ ...beyond(message.usage, ofTurn), costUsd: newCost(message.total_cost_usd) });
    } else if (message.type === 'stream_event' && message.event.type === 'message_start') {
      ofReply = NO_USAGE;
      add(beyond(message.event.message.usage, ofReply));
    } else if (message.type === 'stream_event' && message.event.type === 'message_delta') {
      add(beyond(message.event.usage, ofReply));
    }
  };
}
