import type { AgentSpec } from '../domain/run/turns/role.js';
import type { Agent } from './agent.js';
import { claudeAgent } from './claude/claude-agent.js';
import { codexAgent } from './codex/codex-agent.js';
import { commandAgent } from './command/command-agent.js';
import { otherError } from './shared/failures.js';
import { messageOf } from '../domain/errors.js';

function missingAgent(name: string): Agent {
  const message = `This worker was given no agent "${name}". Pass it in the \`agents\` option of startWorker.`;
  return { turn: async () => otherError(message) };
}

/** `supplied` are those that the worker's own program brings. */
export function createAgent(spec: AgentSpec, supplied: Record<string, Agent> = {}): Agent {
  switch (spec.type) {
    case 'worker':
      return new Map(Object.entries(supplied)).get(spec.name) ?? missingAgent(spec.name);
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
        async startFault(env, confine) {
          const { inspectAcpAgent } = await import('./acp/inspect.js');
          return inspectAcpAgent(spec.command, env, [], confine).then(() => undefined, messageOf);
        },
      };
  }
}
