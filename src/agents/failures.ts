// The errors with which any adapter may end a turn.
import type { TurnEnd } from './agent.js';

export function otherError(message: string): TurnEnd {
  return { type: 'error', kind: 'other', message };
}

export function lostConversation(id: string): TurnEnd {
  return { type: 'error', kind: 'conversation_lost', message: `No conversation is named ${id}.` };
}

/** Claude Code and Codex name their conversations so. Any other id is of a lost one. */
export function isUuid(id: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);
}
