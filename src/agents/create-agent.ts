import type { AgentSpec } from '../domain/role.js';
import type { Agent } from './agent.js';
import { commandAgent } from './command/command-agent.js';

export function createAgent(spec: AgentSpec): Agent {
  switch (spec.type) {
    case 'command':
      return commandAgent(spec.command);
    case 'claude':
      throw new Error('The Claude Code agent is not built yet.');
  }
}
