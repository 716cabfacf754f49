// The MCP servers and web access that work outside the sandbox, for the status to list.
import { grantsOf } from '../equipment/given.js';
import type { Role } from '../run/turns/role.js';
import type { RunSpec } from '../run/spec.js';
import type { SandboxStatus } from './sandbox.js';

/** Claude Code and Codex run outside. An ACP agent's servers are confined just as it is. */
export function unconfinedGrants(
  spec: Pick<RunSpec, 'roles' | 'equipment'>,
  used: readonly Role[],
): SandboxStatus['unconfined'] {
  const roles = used.filter((role) => ['claude', 'codex'].includes(spec.roles[role].agent.type));
  const servers = new Set(roles.flatMap((role) => grantsOf(spec, role).mcp));
  const ofServers = [...servers].map((name) => {
    const given = roles.filter((role) => grantsOf(spec, role).mcp.includes(name));
    return {
      what: `MCP server ${name}`,
      why: `it acts with your rights, for the ${given.join(', ')}`,
    };
  });
  const searching = roles.filter((role) => grantsOf(spec, role).web);
  const web = {
    what: 'web search',
    why: `it reaches any public site, for the ${searching.join(', ')}`,
  };
  return [...ofServers, ...(searching.length > 0 ? [web] : [])];
}
