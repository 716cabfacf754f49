import type { Usage } from '../../domain/usage.js';
import type { Notification, Tokens } from './protocol.js';

/**
 * Reports each reply's tokens once. Codex repeats a thread's latest figures when it resumes it and
 * whenever a rate limit moves, so a reply is known by the total having changed within the turn.
 */
export function usageMeter(report: (usage: Usage) => void): (said: Notification) => void {
  let known: Tokens | undefined;
  let begun = false;
  return (said) => {
    if (said.method === 'turn/started') begun = true;
    if (said.method !== 'thread/tokenUsage/updated') return;
    const { total, last } = said.params.tokenUsage;
    const changed =
      total.inputTokens !== known?.inputTokens || total.outputTokens !== known.outputTokens;
    known = total;
    if (!begun || !changed) return;
    report({ inputTokens: last.inputTokens, outputTokens: last.outputTokens, costUsd: null });
  };
}
