import type { Config } from '../domain/config.js';
import { InputError } from '../domain/errors.js';
import { type AgentSpec, type Role, ROLES } from '../domain/role.js';
import type { Casting } from '../domain/spec.js';

const DEFAULT_AGENT = 'claude';

function agentNamed(name: string, config: Config): AgentSpec {
  const agents = new Map(Object.entries({ claude: { type: 'claude' as const }, ...config.agents }));
  const agent = agents.get(name);
  if (agent) return { ...agent, name };
  throw new InputError(
    `There is no agent "${name}". Use one of: ${[...agents.keys()].join(', ')}; or define it under \`agents\` in quintet.yaml.`,
  );
}

/** Who plays each role. `--agent` takes the place of the configuration's `agent`. */
export function castRoles(config: Config, chosen?: string): Record<Role, Casting> {
  const cast = (role: Role): [Role, Casting] => {
    const { agent, model = null, escalateTo = null } = config.roles[role] ?? {};
    return [
      role,
      {
        agent: agentNamed(agent ?? chosen ?? config.agent ?? DEFAULT_AGENT, config),
        model,
        escalateTo,
      },
    ];
  };
  return Object.fromEntries(ROLES.map(cast)) as Record<Role, Casting>;
}

export function agentsIn(roles: Record<Role, Casting>): AgentSpec[] {
  return [...new Map(Object.values(roles).map(({ agent }) => [agent.name, agent])).values()];
}
