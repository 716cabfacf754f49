// Gives an ACP agent a turn's MCP servers.
import type * as acp from '@agentclientprotocol/sdk';
import type { TurnContext } from '../agent.js';
import { serverTrouble } from '../shared/failures.js';

/**
 * ACP has no way to turn off the checkout's settings, servers and skills. These do it for opencode.
 */
export const WITHOUT_PROJECT_SETTINGS = {
  OPENCODE_DISABLE_PROJECT_CONFIG: '1',
  OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
};

const pairs = (map: Record<string, string>) =>
  Object.entries(map).map(([name, value]) => ({ name, value }));

export function grantedServers(
  { equipment, emit }: TurnContext,
  { agentCapabilities }: acp.InitializeResponse,
): acp.McpServer[] {
  return (equipment?.servers ?? []).flatMap((server): acp.McpServer[] => {
    const { name } = server;
    if ('command' in server) {
      const [command, ...args] = server.command;
      return [{ name, command, args, env: pairs(server.env) }];
    }
    const { type, url, headers } = server;
    if (agentCapabilities?.mcpCapabilities?.[type]) {
      return [{ type, name, url, headers: pairs(headers) }];
    }
    emit({ type: 'text', text: serverTrouble(name, `this agent takes no ${type} server`) });
    return [];
  });
}
