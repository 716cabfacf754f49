// Follows what an ACP agent says during a prompt.
import path from 'node:path';
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { oneLine } from '../../domain/text.js';
import type { TurnContext } from '../agent.js';
import type { KeepAlive } from '../shared/keep-alive.js';
import { readSavedSession, saveSession } from './saved-session.js';

/** The end of an answer that is kept. A hand-off is far smaller. */
const ANSWER_CHARS = 1_000_000;

export function followUpdates(
  session: string,
  cwd: string,
  { emit, stateDir }: TurnContext,
  keepAlive: KeepAlive,
) {
  let said = '';
  let saying = '';
  /** The titles of calls that have not begun. Many are announced before their input is known. */
  const pending = new Map<string, string>();

  /** Logs what is not logged yet, and returns all that the agent has said. */
  function finish(): string {
    if (saying.trim()) emit({ type: 'text', text: saying });
    said = `${said}\n${saying}`.slice(-ANSWER_CHARS);
    saying = '';
    return said;
  }

  function progress(id: string, status?: string | null, title?: string | null): void {
    const known = pending.get(id);
    if (known !== undefined && status && status !== 'pending') {
      pending.delete(id);
      emit({ type: 'action', text: oneLine((title ?? known).replaceAll(cwd + path.sep, '')) });
    }
    if (status === 'completed' || status === 'failed') keepAlive.ended(id);
  }

  function count(total: number): void {
    const before = readSavedSession(stateDir, session)?.costUsd ?? 0;
    if (total === before || total === 0) return;
    saveSession(stateDir, session, { cwd, costUsd: total });
    // If the total has fallen, this agent counts from zero at each start.
    const costUsd = total > before ? total - before : total;
    emit({ type: 'usage', usage: { inputTokens: 0, outputTokens: 0, costUsd } });
  }

  function take(update: SessionUpdate): void {
    emit({ type: 'alive' });
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      saying += update.content.text;
      if (saying.length > 2 * ANSWER_CHARS) saying = saying.slice(-ANSWER_CHARS);
    } else if (update.sessionUpdate === 'tool_call') {
      finish();
      pending.set(update.toolCallId, update.title);
      keepAlive.began(update.toolCallId);
      progress(update.toolCallId, update.status);
    } else if (update.sessionUpdate === 'tool_call_update') {
      progress(update.toolCallId, update.status, update.title);
    } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      count(update.cost.amount);
    }
  }

  return { take, finish };
}
