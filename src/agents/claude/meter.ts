// Turns Claude Code's running totals into what was used since the last report.
import { rmSync } from 'node:fs';
import path from 'node:path';
import type { SDKMessage, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import { addUsage, NO_USAGE, type Usage } from '../../domain/run/turns/usage.js';
import { readJson, writeJson } from '../../store/files.js';
import { tokensBeyond } from '../shared/tokens.js';

type Counts = Partial<
  Record<Extract<keyof SDKResultMessage['usage'], `${string}_tokens`>, number | null>
>;

function tokensIn(counts: Counts): Usage {
  const inputTokens =
    (counts.input_tokens ?? 0) +
    (counts.cache_creation_input_tokens ?? 0) +
    (counts.cache_read_input_tokens ?? 0);
  return { inputTokens, outputTokens: counts.output_tokens ?? 0, costUsd: null };
}

/** Of the whole conversation, with the calls that do not stream, such as a compaction. */
function totalOf({ modelUsage }: SDKResultMessage): Usage {
  return Object.values(modelUsage)
    .map((model) => ({
      inputTokens: model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens,
      outputTokens: model.outputTokens,
      costUsd: null,
    }))
    .reduce(addUsage, NO_USAGE);
}

/**
 * Reports tokens as each reply streams. The cost, and the tokens of calls that do not stream, come
 * with the result.
 */
export function usageMeter(
  stateDir: string,
  conversation: { id: string; isNew: boolean },
  report: (usage: Usage) => void,
) {
  const tokensFile = path.join(stateDir, `claude-tokens-${conversation.id}`);
  const atStart = conversation.isNew ? NO_USAGE : readJson<Usage>(tokensFile);
  /** How much of the conversation's total has been reported, when that is known. */
  let counted = atStart;
  let ofTurn = NO_USAGE;
  let ofReply = NO_USAGE;

  function remember(total: Usage): void {
    counted = total;
    try {
      writeJson(tokensFile, total);
    } catch {
      // On a full disk. With an old figure, the next turn would count this one again.
      rmSync(tokensFile, { force: true });
    }
  }

  function add(usage: Usage): void {
    if (!usage.inputTokens && !usage.outputTokens && !usage.costUsd) return;
    ofTurn = addUsage(ofTurn, usage);
    ofReply = addUsage(ofReply, usage);
    report(usage);
    if (counted) remember(addUsage(counted, { ...usage, costUsd: null }));
  }

  /** The total covers the whole conversation, so what was reported of it is kept on disk. */
  function newCost(total: number): number | null {
    if (total === 0) return null; // A failed start says zero, whatever was spent before.
    const file = path.join(stateDir, `claude-cost-${conversation.id}`);
    const reported = readJson<number>(file) ?? 0;
    writeJson(file, total);
    return Math.max(0, total - reported);
  }

  function addRest(result: SDKResultMessage): void {
    add({
      ...tokensBeyond(tokensIn(result.usage), ofTurn),
      costUsd: newCost(result.total_cost_usd),
    });
    const total = totalOf(result);
    if (total.inputTokens === 0) return;
    if (counted) add(tokensBeyond(total, counted));
    remember(total);
  }

  return {
    observe(message: SDKMessage): void {
      if (message.type === 'result') addRest(message);
      if (message.type !== 'stream_event') return;
      const { event } = message;
      if (event.type === 'message_start') {
        ofReply = NO_USAGE;
        add(tokensIn(event.message.usage));
      } else if (event.type === 'message_delta') {
        add(tokensBeyond(tokensIn(event.usage), ofReply));
      }
    },
    /** Claude Code saves its totals as it exits, so those of a killed one lack this turn. */
    killed: () => atStart && remember(atStart),
  };
}
