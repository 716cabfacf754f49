// A role's MCP servers, ready for its agent to start.
import path from 'node:path';
import type { McpServer } from '../../agents/agent.js';
import { CAPABILITIES } from '../../agents/capabilities.js';
import type { Environment } from '../../domain/environment.js';
import { grantsOf, instructionsCommit } from '../../domain/equipment/given.js';
import type { Role } from '../../domain/run/turns/role.js';
import { secretsOf } from '../../equipment/server-secrets.js';
import { findServer } from '../../equipment/servers.js';
import { makePrivateDir } from '../../store/files.js';
import type { FoundSecrets } from '../../store/found-secrets.js';
import type { RunEnvironment } from '../run/environment.js';
import { runFile } from '../run/files.js';
import { baseFolderOf, type GuidanceDeps } from './guidance.js';

export type ServerDeps = GuidanceDeps & RunEnvironment & { secrets: FoundSecrets };

/** The shell sets these itself. */
const OF_THE_SHELL = /^(PWD|OLDPWD|SHLVL|_)$/;

/**
 * A server may run outside the sandbox, so it must find nothing of the checkout's: it starts
 * elsewhere, and with the user's own values of the variables that point the agent's tools there.
 */
export function keptFromCheckout(
  server: McpServer,
  cwd: string,
  shell: Environment,
  agents: Environment,
) {
  if (!('command' in server)) return server;
  const changed = Object.keys(agents).filter(
    (name) => agents[name] !== shell[name] && /^\w+$/.test(name) && !OF_THE_SHELL.test(name),
  );
  const restored = changed.flatMap((name) => (name in shell ? [[name, shell[name]]] : []));
  const env = {
    ...(Object.fromEntries(restored) as Environment),
    CLAUDE_PROJECT_DIR: cwd,
    ...server.env,
  };
  const unset = changed.filter((name) => !(name in env)).map((name) => `unset ${name}; `);
  const script = `${unset.join('')}cd "$0" && exec "$@"`;
  return {
    ...server,
    env,
    command: ['/bin/sh', '-c', script, cwd, ...server.command],
  } satisfies McpServer;
}

/** Each with the folder in which it is to start. */
export async function serversFor(deps: ServerDeps, role: Role) {
  const { spec, repo, ownEnv } = deps;
  const { agent } = spec.roles[role];
  const places = { ...spec.equipment, env: ownEnv, repo, commit: instructionsCommit(spec) };
  const found = [];
  for (const name of CAPABILITIES[agent.type].servers === 'no' ? [] : grantsOf(spec, role).mcp) {
    const server = await findServer(name, agent, places);
    deps.secrets.add(secretsOf(server));
    const empty = runFile(deps, 'notes', 'servers');
    makePrivateDir(empty);
    const given = 'cwd' in server ? server.cwd : undefined;
    const cwd =
      server.from === 'repository' ? await baseFolderOf(deps) : path.resolve(empty, given ?? '');
    found.push({ server, cwd });
  }
  return found;
}
