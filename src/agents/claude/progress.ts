// What a turn shows of itself while it runs.
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { AgentEvent } from '../agent.js';
import { startPulse } from '../pulse.js';
import { describeCall } from './actions.js';
import type { ToolInput } from './permissions.js';

export interface Progress {
  show(message: SDKMessage): void;
  stop(): void;
}

export function showProgress(checkout: string, emit: (event: AgentEvent) => void): Progress {
  const pulse = startPulse(emit);

  function show(message: SDKMessage): void {
    if (message.type === 'stream_event') {
      // A reply that broke off can leave a call that never gets a result.
      if (message.event.type === 'message_start') pulse.clear();
      emit({ type: 'alive' });
    } else if (message.type === 'assistant') {
      for (const block of message.message.content) {
        if (block.type === 'text') emit({ type: 'text', text: block.text });
        if (block.type !== 'tool_use') continue;
        pulse.began(block.id);
        const text = describeCall(block.name, block.input as ToolInput, checkout);
        emit({ type: 'action', text });
      }
    } else if (message.type === 'user' && Array.isArray(message.message.content)) {
      for (const block of message.message.content) {
        if (block.type === 'tool_result') pulse.ended(block.tool_use_id);
      }
      emit({ type: 'alive' });
    } else if (message.type === 'system' && message.subtype === 'api_retry') {
      const cause = message.error_status ?? 'no answer';
      emit({ type: 'text', text: `The model request failed (${cause}).` });
    }
  }

  return { show, stop: () => pulse.stop() };
}
