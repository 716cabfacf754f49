// A turn's tools, and the messages that arrive during it.
import type { HookCallback, Options, SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { AgentTool } from '../agent.js';
import type { QueuedMessage, MessageQueue } from '../shared/message-queue.js';

export const TOOL_PREFIX = 'mcp__quintet__';
/** Claude Code moves a hook's text to a file when it is any longer. */
const HOOK_CHARS = 10_000;

export async function toolOptions(tools: AgentTool[] = []): Promise<Options> {
  if (tools.length === 0) return {};
  const { mcpServerFor } = await import('../shared/mcp-server.js');
  return {
    mcpServers: { quintet: { type: 'sdk', name: 'quintet', instance: mcpServerFor(tools) } },
    allowedTools: tools.map(({ name }) => TOOL_PREFIX + name),
  };
}

/**
 * Delivers messages along with the results of tool calls. Sent as a user's message, one that
 * arrived during the last reply would start another turn, with another hand-off.
 */
export function messageDelivery(queue: MessageQueue) {
  const handedOver: QueuedMessage[] = [];

  const afterTools: HookCallback = async (event) => {
    if (event.hook_event_name !== 'PostToolBatch') return {};
    if (event.tool_calls.some((call) => call.tool_name === 'StructuredOutput')) return {};
    const messages = queue.take(HOOK_CHARS);
    if (messages.length === 0) return {};
    handedOver.push(...messages);
    const additionalContext = messages.map(({ text }) => text).join('\n\n');
    return { hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext } };
  };

  function observe(message: SDKMessage): void {
    if (message.type !== 'stream_event' || message.event.type !== 'message_start') return;
    for (const queued of handedOver.splice(0)) queued.settle(true);
  }

  return { hooks: { PostToolBatch: [{ hooks: [afterTools] }] }, observe };
}
