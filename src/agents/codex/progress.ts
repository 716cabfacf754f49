// What a turn shows of itself while it runs.
import path from 'node:path';
import { oneLine } from '../../domain/text.js';
import type { AgentEvent } from '../agent.js';
import type { KeepAlive } from '../shared/keep-alive.js';
import type { Item, Notification } from './protocol.js';

/** One line for a person on what a tool call does. Undefined for an item that is none. */
export function actionOf(item: Item, checkout: string): string | undefined {
  switch (item.type) {
    case 'commandExecution':
      // `command` is quoted for the shell that wraps it.
      return `Run ${item.commandActions.map((part) => part.command).join('; ') || item.command}`;
    case 'fileChange':
      return `Edit ${item.changes.map((change) => path.relative(checkout, change.path)).join(', ')}`;
    case 'dynamicToolCall':
      return item.tool;
    case 'mcpToolCall':
      return `${item.server} ${item.tool}`;
    case 'webSearch':
      return `Search the web for ${item.query}`;
    default:
      return undefined;
  }
}

export function showProgress(
  said: Notification,
  checkout: string,
  keepAlive: KeepAlive,
  emit: (event: AgentEvent) => void,
): void {
  emit({ type: 'alive' });
  if (said.method === 'error' && said.params.willRetry) {
    emit({ type: 'text', text: `The model request failed: ${said.params.error.message}` });
  } else if (said.method === 'item/started') {
    const action = actionOf(said.params.item, checkout);
    if (action === undefined) return;
    keepAlive.began(said.params.item.id);
    emit({ type: 'action', text: oneLine(action) });
  } else if (said.method === 'item/completed') {
    const { item } = said.params;
    keepAlive.ended(item.id);
    if (item.type === 'agentMessage') emit({ type: 'text', text: item.text });
  }
}
