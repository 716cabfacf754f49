// Gives Claude Code a turn's MCP servers, the web, and the project's instructions for the files that it opens.
import { realpathSync } from 'node:fs';
import path from 'node:path';
import type {
  HookCallback,
  McpServerConfig,
  Options,
  SDKMessage,
} from '@anthropic-ai/claude-agent-sdk';
import { whyNotPublic } from '../../sandbox/network/proxy.js';
import type { McpServer, TurnContext } from '../agent.js';
import { serverTrouble } from '../shared/failures.js';
import type { ToolInput } from './permissions.js';
import { projectHooks } from './project-hooks.js';

const WEB_TOOLS = ['WebSearch', 'WebFetch'];

function configOf(server: McpServer): McpServerConfig {
  // With `alwaysLoad`, the first request waits for the server's tools.
  if ('command' in server) {
    const [command, ...args] = server.command;
    return { type: 'stdio', command, args, env: server.env, alwaysLoad: true };
  }
  const {
    type,
    url,
    headers,
    signIn: { oauth, headersHelper },
  } = server;
  return {
    type,
    url,
    // A saved sign-in is found by these fields, as the user wrote them.
    ...(Object.keys(headers).length > 0 && { headers }),
    ...(oauth !== undefined && { oauth }),
    // It would start in the checkout, outside the sandbox.
    ...(headersHelper && { headersHelper: `cd / && ${headersHelper}` }),
    alwaysLoad: true,
  };
}

/** Claude Code fetches a page itself, outside the sandbox. */
function publicPagesOnly({ network }: TurnContext): HookCallback {
  return async (event) => {
    if (event.hook_event_name !== 'PreToolUse') return {};
    const why = await whyNotPublic(
      String((event.tool_input as ToolInput).url),
      network?.closed ?? [],
    );
    if (!why) return {};
    return {
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        permissionDecision: 'deny',
        permissionDecisionReason: why,
      },
    };
  };
}

function onOpening(checkout: string, instructionsFor: (file: string) => string): HookCallback {
  const roots = [checkout, realpathSync(checkout)];
  return async (event) => {
    if (event.hook_event_name !== 'PostToolUse') return {};
    const file = path.resolve(event.cwd, String((event.tool_input as ToolInput).file_path));
    const inside = roots
      .map((root) => path.relative(root, file))
      .find((it) => !it.startsWith('../'));
    const additionalContext = inside && instructionsFor(inside);
    return additionalContext
      ? { hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext } }
      : {};
  };
}

export function withEquipment(options: Options, cwd: string, context: TurnContext): Options {
  const { servers = [], web, hooks = [], instructionsFor } = context.equipment ?? {};
  const all = { ...options.hooks };
  const added = projectHooks(hooks, options.resume !== undefined);
  if (web) added.push(['PreToolUse', { matcher: 'WebFetch', hooks: [publicPagesOnly(context)] }]);
  if (instructionsFor) {
    added.push([
      'PostToolUse',
      { matcher: 'Read|Edit|Write', hooks: [onOpening(cwd, instructionsFor)] },
    ]);
  }
  for (const [event, hook] of added) all[event] = [...(all[event] ?? []), hook];
  const ofWeb = web ? WEB_TOOLS : [];
  return {
    ...options,
    hooks: all,
    tools: Array.isArray(options.tools) ? [...options.tools, ...ofWeb] : options.tools,
    mcpServers: {
      ...Object.fromEntries(servers.map((server) => [server.name, configOf(server)])),
      ...options.mcpServers,
    },
    allowedTools: [
      ...(options.allowedTools ?? []),
      ...ofWeb,
      ...servers.map(({ name }) => `mcp__${name.replaceAll(/[^\w-]/g, '_')}`),
    ],
  };
}

/** The turn goes on without a server that does not start, and says so. */
export function serverWatcher({ emit }: TurnContext) {
  return {
    observe(message: SDKMessage): void {
      if (message.type !== 'system' || message.subtype !== 'init') return;
      for (const { name, status } of message.mcp_servers) {
        if (status !== 'connected') emit({ type: 'text', text: serverTrouble(name, status) });
      }
    },
  };
}
