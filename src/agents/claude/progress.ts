// What a turn shows of itself while it runs.
import path from 'node:path';
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import { oneLine } from '../../domain/text.js';
import type { AgentEvent } from '../agent.js';
import { startKeepAlive } from '../shared/keep-alive.js';
import type { ToolInput } from './permissions.js';
import { TOOL_PREFIX } from './team-tools.js';

/** One line for a person on what a tool call does. */
export function describeCall(tool: string, input: ToolInput, checkout: string): string {
  const field = (name: string) => (typeof input[name] === 'string' ? input[name] : '');
  const relative = (text: string) =>
    text === checkout ? '.' : text.replaceAll(checkout + path.sep, '');
  const where = field('path') && ` in ${relative(field('path'))}`;

  const lines: Record<string, string> = {
    Bash: `Run ${relative(field('command'))}`,
    Grep: `Search for ${field('pattern')}${where}`,
    Glob: `Find ${relative(field('pattern'))}${where}`,
    WebSearch: `Search the web for ${field('query')}`,
    WebFetch: `Fetch ${field('url')}`,
    StructuredOutput: 'Hand off',
  };
  return oneLine(lines[tool] ?? `${tool.replace(TOOL_PREFIX, '')} ${relative(field('file_path'))}`);
}

export function showProgress(checkout: string, emit: (event: AgentEvent) => void) {
  const keepAlive = startKeepAlive(emit);

  function observe(message: SDKMessage): void {
    if (message.type === 'stream_event') {
      // A reply that broke off can leave a call that never gets a result.
      if (message.event.type === 'message_start') keepAlive.clear();
      emit({ type: 'alive' });
    } else if (message.type === 'assistant') {
      for (const block of message.message.content) {
        if (block.type === 'text') emit({ type: 'text', text: block.text });
        if (block.type !== 'tool_use') continue;
        keepAlive.began(block.id);
        const text = describeCall(block.name, block.input as ToolInput, checkout);
        emit({ type: 'action', text });
      }
    } else if (message.type === 'user' && Array.isArray(message.message.content)) {
      for (const block of message.message.content) {
        if (block.type === 'tool_result') keepAlive.ended(block.tool_use_id);
      }
      emit({ type: 'alive' });
    } else if (message.type === 'system' && message.subtype === 'api_retry') {
      const cause = message.error_status ?? 'no answer';
      emit({ type: 'text', text: `The model request failed (${cause}).` });
    }
  }

  return { observe, stop: keepAlive.stop };
}
