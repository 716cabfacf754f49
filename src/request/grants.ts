// Which skills, MCP servers and web access each role gets, and whose word counts for that.
import path from 'node:path';
import { contains } from '../domain/paths.js';
import { CAPABILITIES } from '../agents/capabilities.js';
import type { Config } from '../domain/config.js';
import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { grantsOf } from '../domain/equipment/given.js';
import { EQUIPMENT_LIMITS } from '../domain/equipment/limits.js';
import type { EquipmentSpec, Grants } from '../domain/equipment/grants.js';
import { type Role, ROLES } from '../domain/run/turns/role.js';
import type { RunSpec } from '../domain/run/spec.js';
import { someOf } from '../domain/text.js';
import { hooksAt, PROJECT_SETTINGS } from '../equipment/hooks.js';
import { findServer, OWN_SERVER, PROJECT_SERVERS } from '../equipment/servers.js';
import { mapAt, settingsAt } from '../equipment/settings-files.js';
import { ownSkills } from '../equipment/skills.js';
import { gitIn } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { userConfigFile, userFolders } from '../sandbox/needs/folders.js';
import { realPath } from '../store/files.js';
import { type LoadedConfig, parseConfig } from './files/config-file.js';
import { CONFIG_FILE } from './files/config-names.js';

export interface Granting {
  config: LoadedConfig;
  /** Whether `--config` named the project's file. */
  named: boolean;
  repo: Repository;
  /** The commit before the change. */
  commit: string;
  roles: RunSpec['roles'];
  /** Those that will take turns. */
  used: Role[];
  researches?: boolean;
  /** The user's skills and servers are then another machine's. */
  runsElsewhere?: boolean;
}

type Asked = Partial<Grants>;

/** The project's file from the repository's root, unless it is the user's own. */
async function repositorysFile({ config, named, repo }: Granting): Promise<string | undefined> {
  const given = config.files.project?.file;
  if (!named || !given) return CONFIG_FILE;
  const { root, remote } = repo.spec;
  const file = path.join(realPath(path.dirname(path.resolve(given))), path.basename(given));
  if (remote || !contains(root, file)) return undefined;
  const relative = path.relative(root, file);
  const tracked = await gitIn(root, { env: repo.env })(['ls-files', '--', `:(literal)${relative}`]);
  return tracked ? relative : undefined;
}

function isListed(trust: string[], { spec, env }: Repository): boolean {
  const plain = (url: string) => url.replace(/(\.git)?\/?$/, '');
  const { remote, root, gitDir } = spec;
  if (remote) return trust.some((entry) => plain(entry) === plain(remote.url));
  const folders = trust
    .map((entry) => entry.replace(/^~(?=\/|$)/, () => userFolders(env).home))
    .flatMap((entry) => (path.isAbsolute(entry) ? realPath(entry) : []));
  // The second is for the repository's other worktrees.
  return folders.some((dir) => dir === root || path.join(dir, '.git') === gitDir);
}

function askedIn(config: Config | undefined, role: Role): Asked {
  const { skills, mcp, web } = config?.roles[role] ?? {};
  return { ...(skills && { skills }), ...(mcp && { mcp }), ...(web !== undefined && { web }) };
}

const grantsSomething = (value: Grants[keyof Grants]) =>
  typeof value === 'boolean' ? value : value.length > 0;

/** Taking away needs no trust. */
const onlyRefusals = (asked: Asked): Asked =>
  Object.fromEntries(Object.entries(asked).filter(([, value]) => !grantsSomething(value)));

/** The keys of the repository's file that grant more than what counts of it. */
function ignoredKeys(written: Config | undefined, counted: Config | undefined): string[] {
  return ROLES.flatMap((role) =>
    Object.entries(askedIn(written, role))
      .filter(([, value]) => grantsSomething(value))
      .filter(
        ([key, value]) => String(value) !== String(askedIn(counted, role)[key as keyof Asked]),
      )
      .map(([key]) => `roles.${role}.${key}`),
  );
}

export const howToTrust = ({ spec, env }: Repository) =>
  `add ${spec.remote?.url ?? spec.root} to \`trust\` in ${userConfigFile(env)}`;

/** Refuses a name that does not exist. Returns what the role's agent cannot take. */
async function checkGrants(
  given: Granting,
  equipment: EquipmentSpec,
  role: Role,
  env: Environment,
) {
  const { skills, mcp, web } = grantsOf({ equipment }, role);
  const { agent } = given.roles[role];
  const can = CAPABILITIES[agent.type];
  try {
    if (!given.runsElsewhere) {
      ownSkills(skills, env);
      for (const name of mcp) await findServer(name, agent, { ...given, ...equipment, env });
    }
  } catch (error) {
    throw error instanceof InputError
      ? new InputError(`For the ${role}: ${error.problem}`, error.hint)
      : error;
  }
  const lacks = [
    ...(mcp.length > 0 && can.servers === 'no' ? [`MCP servers (${someOf(mcp)})`] : []),
    ...(web && can.web === 'no' ? ['web search'] : []),
  ];
  return lacks.map(
    (what) =>
      `Quintet cannot give ${what} to the agent "${agent.name}". It has only the tools that it brings.`,
  );
}

async function hookNotices({ repo, commit, roles, used }: Granting): Promise<string[]> {
  const { hooks, skipped } = await hooksAt(repo, commit);
  const others = used.map((role) => roles[role].agent).filter(({ type }) => type !== 'claude');
  return [
    ...(hooks.length > 0 ? others : []).map(
      ({ name }) =>
        `The agent "${name}" takes no hooks, so those of ${PROJECT_SETTINGS} do not run in its turns.`,
    ),
    ...(skipped.length > 0
      ? [
          `Some hooks of ${PROJECT_SETTINGS} are of a kind that Quintet does not run: ${someOf(skipped, 10)}.`,
        ]
      : []),
  ];
}

export async function projectServers(repo: Repository, commit: string): Promise<string[]> {
  const servers = mapAt(await settingsAt(repo, commit, PROJECT_SERVERS), 'mcpServers');
  return Object.keys(servers).filter((name) => name !== OWN_SERVER);
}

export async function grantsFor(given: Granting) {
  const { repo, commit, used, config } = given;
  if (used.length === 0) return { equipment: {}, notices: [] };
  const { user, project } = config.files;
  const file = await repositorysFile(given);
  const [own, written] = file ? [undefined, project?.config] : [project?.config, undefined];
  const trusts = isListed([...(user?.config.trust ?? []), ...(own?.trust ?? [])], repo);
  const atBase = (name: string) =>
    repo.git(['cat-file', 'blob', `${commit}:${name}`], { allow: [128] });
  const committed =
    trusts && file ? parseConfig(await atBase(file), `${file} at the base`) : undefined;
  const usual = trusts ? await projectServers(repo, commit) : [];

  const equipment: EquipmentSpec = {
    ...(own?.mcpServers && project && { ownConfig: path.resolve(project.file) }),
    ...(trusts && { trusted: { config: file ?? CONFIG_FILE } }),
  };
  for (const role of ROLES) {
    const grants: Grants = {
      skills: [],
      mcp: usual,
      web: role === 'panelist' && Boolean(given.researches),
      ...askedIn(user?.config, role),
      ...askedIn(own ?? committed, role),
      ...onlyRefusals(askedIn(written, role)),
    };
    if (grants.mcp.length > EQUIPMENT_LIMITS.servers) {
      throw new InputError(
        `${PROJECT_SERVERS} has over ${EQUIPMENT_LIMITS.servers} servers.`,
        `Choose some in roles.${role}.mcp.`,
      );
    }
    if (Object.values(grants).some(grantsSomething)) (equipment.roles ??= {})[role] = grants;
  }

  const notices: string[] = trusts ? await hookNotices(given) : [];
  for (const role of used) notices.push(...(await checkGrants(given, equipment, role, repo.env)));
  const ignored = ignoredKeys(written, committed);
  if (ignored.length > 0) {
    const mend = trusts
      ? 'A grant counts once it is in the base commit'
      : `To allow it, ${howToTrust(repo)}`;
    notices.push(`Ignored in the repository's ${file}: ${someOf(ignored, 6)}. ${mend}.`);
  }
  if (written?.trust.length) {
    notices.push(
      `\`trust\` in the repository's ${file} is ignored. Only your own file can have it.`,
    );
  }
  return { equipment, notices: [...new Set(notices)] };
}
