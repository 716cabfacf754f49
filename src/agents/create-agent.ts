import type { AgentSpec } from '../domain/role.js';
import type { Agent } from './agent.js';
import { claudeAgent } from './claude/claude-agent.js';
import { commandAgent } from './command/command-agent.js';

export function createAgent(spec: AgentSpec): Agent {
  switch (spec.type) {
    case 'command':
      return commandAgent(spec.command);
    case 'claude':
      return claudeAgent;
  }
}
