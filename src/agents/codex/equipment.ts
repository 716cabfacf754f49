// Gives Codex a turn's MCP servers and the web, and keeps it from loading instructions out of the checkout.
import type { Equipment, McpServer } from '../agent.js';
import type { Connection } from './connection.js';
import type { UserConfig } from './protocol.js';

/** Codex loads a checkout's skills though it does not trust it, and a prompt's `$name` brings one in whole. */
export async function skillsFound(codex: Connection, cwd: string): Promise<string[]> {
  const { data } = await codex.request<{ data: { skills: { path: string }[] }[] }>('skills/list', {
    cwds: [cwd],
  });
  return data.flatMap(({ skills }) => skills.map((skill) => skill.path));
}

function entryFor(server: McpServer, user: UserConfig): [string, object] {
  const isOwn = server.from === 'codex';
  const plain = server.name.replaceAll(/[^\w-]/g, '_');
  // Codex merges an entry with the user's of the same name, which is then another server.
  const isTaken = !isOwn && Object.hasOwn(user.mcp_servers ?? {}, plain);
  const transport =
    'command' in server
      ? { command: server.command[0], args: server.command.slice(1), env: server.env, cwd: '/' }
      : !isOwn && { url: server.url, http_headers: server.headers };
  return [
    isOwn ? server.name : isTaken ? `${plain}-quintet` : plain,
    { ...transport, enabled: true, default_tools_approval_mode: 'approve' },
  ];
}

export function equipmentConfig(user: UserConfig, skills: string[], equipment?: Equipment) {
  const off = Object.keys(user.mcp_servers ?? {}).map((name) => [name, { enabled: false }]);
  const given = (equipment?.servers ?? []).map((server) => entryFor(server, user));
  const chosen = user.web_search === 'disabled' ? undefined : user.web_search;
  return {
    // The prompt has the base's instructions and skills.
    project_doc_max_bytes: 0,
    skills: {
      include_instructions: false,
      config: skills.map((path) => ({ path, enabled: false })),
    },
    web_search: equipment?.web ? (chosen ?? 'live') : 'disabled',
    // Waits for each as long as its own limit, and not for a second: `npx` alone takes longer.
    mcp_optional_startup_grace_ms: 0,
    mcp_servers: Object.fromEntries([...off, ...given]) as Record<string, object>,
  };
}
