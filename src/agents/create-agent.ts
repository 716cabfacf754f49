import type { AgentSpec } from '../domain/role.js';
import type { Agent } from './agent.js';
import { claudeAgent } from './claude/claude-agent.js';
import { codexAgent } from './codex/codex-agent.js';
import { commandAgent } from './command/command-agent.js';

export function createAgent(spec: AgentSpec): Agent {
  switch (spec.type) {
    case 'command':
      return commandAgent(spec.command);
    case 'claude':
      return claudeAgent;
    case 'codex':
      return codexAgent;
    case 'acp':
      return {
        // Its SDKs would slow the start of every worker, and most never need them.
        async turn(request, context) {
          const { acpAgent } = await import('./acp/acp-agent.js');
          return acpAgent(spec.command).turn(request, context);
        },
      };
  }
}
