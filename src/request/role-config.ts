// Which agent and model each role gets, and whether they can be used.
import { prepareClaude } from '../agents/claude/program.js';
import type { Downloading } from '../agents/shared/pinned-package.js';
import { CAPABILITIES } from '../agents/capabilities.js';
import { installedAgent } from '../agents/locate.js';
import { checkAgent } from '../agents/probe.js';
import type { Config } from '../domain/config.js';
import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { type AgentSpec, type Role, ROLES } from '../domain/run/turns/role.js';
import type { RoleConfig } from '../domain/run/spec.js';
import type { ModelProfile } from './files/model-profile.js';

type Roles = Record<Role, RoleConfig>;

const BUILT_IN = { claude: { type: 'claude' }, codex: { type: 'codex' } } as const;

export function agentNamed(name: string, config: Config): AgentSpec {
  const agents = new Map(Object.entries({ ...BUILT_IN, ...config.agents }));
  const agent = agents.get(name);
  if (agent) return { ...agent, name };
  throw new InputError(
    `There is no agent "${name}".`,
    `Use one of: ${[...agents.keys()].join(', ')}; or define it under \`agents\` in quintet.yaml.`,
  );
}

function modelOf(role: Role, config: Config, profile?: ModelProfile): string | null {
  const entry = profile?.models.get(role);
  if (entry !== undefined) return entry;
  return config.roles[role]?.model ?? profile?.defaultModel ?? null;
}

/** `notices` says so when a role is left to whichever agent is installed. */
export function assignRoles(
  config: Config,
  env: Environment,
  { agent: usual = config.agent, profile }: { agent?: string; profile?: ModelProfile } = {},
): { roles: Roles; notices: string[] } {
  const chosenFor = (role: Role): string | undefined =>
    config.roles[role]?.agent ??
    usual ??
    // A configuration that names agents for a run's four roles has chosen for the team's roles too.
    (role === 'lead' || role === 'panelist' ? chosenFor('planner') : undefined) ??
    (role === 'tester' ? chosenFor('implementer') : undefined);
  const installed = installedAgent(env);
  const assign = (role: Role): [Role, RoleConfig] => [
    role,
    {
      agent: agentNamed(chosenFor(role) ?? installed.name, config),
      model: modelOf(role, config, profile),
      escalateTo: config.roles[role]?.escalateTo ?? null,
    },
  ];
  return {
    roles: Object.fromEntries(ROLES.map(assign)) as Roles,
    notices: ROLES.every(chosenFor) ? [] : [installed.notice],
  };
}

/** Each agent of the roles, once, with every model that it may be asked for. */
export function agentsIn(
  roles: Partial<Roles> | RoleConfig[],
): { agent: AgentSpec; models: string[] }[] {
  const configs = Object.values(roles);
  const agents = new Map(configs.map(({ agent }) => [agent.name, agent]));
  return [...agents.values()].map((agent) => ({
    agent,
    models: configs
      .filter((config) => config.agent.name === agent.name)
      .flatMap(({ model, escalateTo }) => [model, escalateTo].filter((each) => each !== null)),
  }));
}

function costNotice({ type, name }: AgentSpec): string[] {
  const { cost } = CAPABILITIES[type];
  if (cost === 'yes') return [];
  const fact =
    cost === 'no'
      ? `The agent "${name}" reports no cost, so the budget in dollars does not count its turns.`
      : `If the agent "${name}" reports no cost, the budget in dollars does not count its turns.`;
  return [`${fact} To limit tokens, set --budget-tokens.`];
}

async function profileIn(file?: string): Promise<ModelProfile | undefined> {
  if (file === undefined) return undefined;
  const { readModelProfile } = await import('./files/model-profile.js');
  return readModelProfile(file);
}

/** For a run that asks no agent. A spec has every role, but no program is looked for. */
export function unusedRoles(config: Config): { roles: Roles; notices: string[] } {
  return assignRoles({ ...config, roles: {} }, {}, { agent: 'claude' });
}

/** Assigns the roles, and refuses an agent that could not do what is asked of it. */
export async function checkedRoles(
  config: Config,
  request: { agent?: string; modelProfile?: string; budget?: number; budgetTokens?: number },
  /** With no `repo`, the agents are not tried: their commands may be in a checkout yet to be made. */
  place: Downloading & { repo: string | null },
  /** The one role that the run will use. */
  only?: Role,
): Promise<{ roles: Roles; notices: string[] }> {
  const profile = await profileIn(request.modelProfile);
  const { roles, notices } = assignRoles(config, place.env, { agent: request.agent, profile });
  notices.push(...(profile?.notices ?? []));
  notices.push(
    ...(await checkAgents(only ? [roles[only]] : Object.values(roles), config, request, place)),
  );
  return { roles, notices };
}

/** Refuses an agent that cannot be used, and returns what the person should know of the others. */
export async function checkAgents(
  used: RoleConfig[],
  config: Config,
  request: { budget?: number; budgetTokens?: number },
  { env, repo, onProgress }: Downloading & { repo: string | null },
): Promise<string[]> {
  const notices: string[] = [];
  const budgeted =
    (request.budget ?? config.limits.budgetUsd) !== undefined &&
    (request.budgetTokens ?? config.limits.budgetTokens) === undefined;
  for (const { agent, models } of agentsIn(used)) {
    if (repo) notices.push(...(await checkAgent(agent, { env, repo }, models)).notes);
    // Here the person sees the download, and a failure leaves no run behind.
    if (repo && agent.type === 'claude') await prepareClaude({ env, onProgress });
    if (budgeted) notices.push(...costNotice(agent));
  }
  return notices;
}
