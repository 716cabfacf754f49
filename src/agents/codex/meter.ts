import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { addUsage, NO_USAGE, type Usage } from '../../domain/run/turns/usage.js';
import { type Tokens, tokensBeyond } from '../shared/tokens.js';
import type { Notification } from './protocol.js';

interface Entry {
  type: string;
  payload: { turn_id?: string; turn_token_usage?: { input_tokens: number; output_tokens: number } };
}

/** The tokens of a turn, from Codex's file of the thread. Zero if the file cannot be read. */
async function recordedTokens(threadFile: string, turnId: string): Promise<Tokens> {
  let tokens: Tokens = NO_USAGE;
  const input = createReadStream(threadFile);
  try {
    for await (const line of createInterface({ input })) {
      if (!line.includes('"token_usage_record"') || !line.includes(turnId)) continue;
      const { turn_id, turn_token_usage: used } = (JSON.parse(line) as Entry).payload;
      if (turn_id !== turnId || !used) continue;
      tokens = { inputTokens: used.input_tokens, outputTokens: used.output_tokens };
    }
  } catch {
    input.destroy(); // A killed Codex may leave half a line, or no file.
  }
  return tokens;
}

export type Meter = ReturnType<typeof usageMeter>;

/**
 * Reports each reply's tokens once. Codex repeats a thread's latest figures when it resumes it and
 * whenever a rate limit moves, so a reply is known by the total having changed within the turn.
 */
export function usageMeter(report: (usage: Usage) => void) {
  let known: Tokens | undefined;
  let turnId: string | undefined;
  let ofTurn = NO_USAGE;
  let compacted = false;

  return {
    /** Set when the thread is open. */
    threadFile: null as string | null,
    observe(said: Notification): void {
      if (said.method === 'turn/started') turnId = said.params.turn.id;
      if (said.method === 'item/started') {
        compacted ||= said.params.item.type === 'contextCompaction';
      }
      if (said.method !== 'thread/tokenUsage/updated') return;
      const { total, last } = said.params.tokenUsage;
      const changed =
        total.inputTokens !== known?.inputTokens || total.outputTokens !== known.outputTokens;
      known = total;
      if (!turnId || !changed) return;
      const usage = tokensBeyond(last, NO_USAGE);
      ofTurn = addUsage(ofTurn, usage);
      report(usage);
    },

    /** Call it once Codex is gone. A compaction on OpenAI's side is in no notification's figures. */
    async finish() {
      if (!compacted || !turnId || !this.threadFile) return;
      const rest = tokensBeyond(await recordedTokens(this.threadFile, turnId), ofTurn);
      if (rest.inputTokens > 0 || rest.outputTokens > 0) report(rest);
    },
  };
}
