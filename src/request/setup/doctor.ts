// What Quintet would do in a repository, and what would keep a run from starting.
import path from 'node:path';
import { describeCapabilities } from '../../agents/capabilities.js';
import { describeAgent } from '../../agents/probe.js';
import { detectChecks, detectSetup } from '../../checks/detect.js';
import * as python from '../../checks/environment/python-projects.js';
import { ancestry } from '../../checks/files.js';
import { missingFor } from '../../checks/missing.js';
import type { Check } from '../../domain/verdicts/check.js';
import { type Config, configSchema } from '../../domain/config.js';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { type AgentSpec, ROLES } from '../../domain/run/turns/role.js';
import type { RepoSpec, RunSpec } from '../../domain/run/spec.js';
import { unconfinedGrants } from '../../domain/sandbox/grants.js';
import { sandboxLines, sandboxStatus } from '../../domain/sandbox/status.js';
import { gitIn } from '../../git/git.js';
import { Repository } from '../../git/repository.js';
import { requireRecentGit } from '../../git/version.js';
import { findOnPath } from '../../processes/programs.js';
import { findSandbox } from '../../sandbox/find-sandbox.js';
import { agentsIn, assignRoles } from '../role-config.js';
import { commandsIn, type LoadedConfig, readConfig } from '../files/config-file.js';
import { lookalikeNotice, lookalikesIn } from '../files/config-names.js';
import { diagnoseForge } from './forge-diagnosis.js';
import { diagnoseEquipment } from './diagnose-equipment.js';
import { type Diagnosis, diagnoses } from './diagnosis.js';
import { diagnoseLive } from './live.js';
import { fromRoot } from './init.js';
import { locateRepository, requireFreeNames, requireIdentity } from '../repository/local.js';
import { newRunId } from '../run-id.js';

/** With no set-up to install it, what a check lacks in the user's checkout it lacks in a run's. */
async function whyCannotRun(check: Check, root: string, env: Environment) {
  const own = python.virtualenvFor(check.dir, python.virtualenvsIn(root, ancestry(check.dir)));
  const activated = own && !env.VIRTUAL_ENV ? python.activating(path.join(root, own), env) : {};
  const missing = await missingFor(check, root, { ...env, ...activated });
  return (
    missing && `${check.name} cannot run: ${missing}. Install it, or set \`setup\` in quintet.yaml.`
  );
}

function filesRead({ files: { project, user } }: LoadedConfig): string {
  const names = [project, user].flatMap((each) => each?.file ?? []);
  return names.join(', over ') || 'no file, so the defaults hold';
}

async function diagnoseCommands({ root, startDir }: RepoSpec, config: Config, env: Environment) {
  const given = commandsIn(config);
  const setup = given.setup ?? detectSetup(root, startDir);
  const checks = given.checks ?? detectChecks(root, startDir);
  // Only a detected command is known to start with its program.
  const detected = [
    ...(given.setup ? [] : setup),
    ...(given.checks || setup.length === 0 ? [] : checks),
  ];
  const found: Diagnosis[] = [];
  for (const program of new Set(detected.map(({ run }) => run.split(' ')[0] ?? ''))) {
    if (!/^[\w-]+$/.test(program) || findOnPath(program, env)) continue;
    const detail = `This project uses ${program}, which is not on PATH. Install it, or set \`setup\` and \`checks\`.`;
    found.push({ name: program, level: 'problem', detail });
  }
  found.push({ name: 'set-up', level: 'ok', detail: setup.map(fromRoot).join('; ') || 'none' });
  if (checks.length === 0) {
    const detail = 'None, so results will be unverified. List `checks` in quintet.yaml.';
    return [...found, ...diagnoses('checks', 'note', detail)];
  }
  const lacks: string[] = [];
  for (const check of setup.length === 0 ? checks : []) {
    lacks.push(...[(await whyCannotRun(check, root, env)) ?? []].flat());
  }
  const level = lacks.length === 0 ? 'ok' : given.checks ? 'note' : 'problem';
  found.push(...diagnoses('checks', level, [checks.map(fromRoot).join('; '), ...lacks].join('\n')));
  if (checks.every((check) => check.detected === 'other')) {
    const detail = 'None was found here, and a change that no test covers will be unverified.';
    found.push({ name: 'tests', level: 'note', detail });
  }
  return found;
}

async function diagnoseSandbox(
  config: Config,
  { roles, equipment }: Pick<RunSpec, 'roles' | 'equipment'>,
  env: Environment,
): Promise<Diagnosis> {
  const { sandbox, fault } = await findSandbox(env);
  const { mode } = config.sandbox;
  const agents = ROLES.map((role): [string, AgentSpec] => [role, roles[role].agent]);
  const hasServices = Boolean(config.services?.length || config.teardown?.length);
  const status = sandboxStatus(agents, hasServices, { mode, fault, outside: {} });
  status.unconfined.push(...unconfinedGrants({ roles, equipment }, ROLES));
  const lacking = mode === 'required' ? 'problem' : 'note';
  return {
    name: 'sandbox',
    level: sandbox && mode !== 'off' ? 'ok' : lacking,
    detail: [`${sandbox?.name ?? 'none'}; mode: ${mode}`, ...sandboxLines(status)].join('\n'),
  };
}

export async function diagnoseProject(
  options: { repo?: string; config?: string },
  env: Environment,
  /** With this, each agent takes a turn. */
  live?: { home: string },
): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  async function examine<T>(name: string, result: Promise<T>, say: (value: T) => string) {
    try {
      const value = await result;
      found.push({ name, level: 'ok', detail: say(value) });
      return value;
    } catch (error) {
      // A run can be given another repository, so this folder need not be one.
      const level = name === 'repository' ? 'note' : 'problem';
      found.push({ name, level, detail: messageOf(error) });
      return undefined;
    }
  }

  const dir = path.resolve(options.repo ?? '.');
  const repo = await examine('repository', locateRepository(dir, env), ({ root }) => root);
  const root = repo?.root ?? process.cwd();
  const git = gitIn(root, { env });
  await examine('git', requireRecentGit(env), String);
  await examine('git identity', requireIdentity(git), () => 'set');
  const reading = readConfig(root, env, options.config, repo?.startDir).then(async (config) => {
    if (repo) await requireFreeNames(git, newRunId('doctor'), config.branch);
    return { config, ...assignRoles(config, env) };
  });
  const configured = await examine('configuration', reading, () => 'valid');
  if (configured) {
    found.push({ name: 'read from', level: 'ok', detail: filesRead(configured.config) });
  }
  const unread = configured && repo && !options.config ? lookalikesIn(root, repo.startDir) : [];
  found.push(...diagnoses('configuration', 'note', ...unread.map(lookalikeNotice)));
  found.push(...diagnoses('agent', 'ok', ...(configured?.notices ?? [])));

  const config = configured?.config ?? configSchema.parse({});
  const { roles } = configured ?? assignRoles(config, env);
  const equipped =
    repo && configured
      ? await diagnoseEquipment({
          config: configured.config,
          named: options.config !== undefined,
          repo: new Repository(repo, env),
          roles,
        })
      : undefined;
  found.push(...(equipped?.found ?? []));
  found.push(await diagnoseSandbox(config, { roles, equipment: equipped?.equipment }, env));
  for (const { agent, models } of agentsIn(roles)) {
    const name = `agent ${agent.name}`;
    const described = await examine(
      name,
      describeAgent(agent, { env, repo: root }, models, config.sandbox.mode),
      ({ program, version, sandbox, capabilities }) =>
        `${[program, version].filter(Boolean).join(' ')}; sandbox: ${sandbox}. ${describeCapabilities(capabilities)}`,
    );
    found.push(...diagnoses(name, 'note', ...(described?.notes ?? [])));
    if (live && configured && described) {
      found.push(
        ...(await diagnoseLive({ agent, roles, config, home: live.home }, { env, repo: root })),
      );
    }
  }
  const forge =
    repo &&
    configured &&
    (await diagnoseForge(git, configured.config, { file: options.config, env }));
  if (forge) found.push({ name: 'forge', ...forge });
  if (repo && configured) found.push(...(await diagnoseCommands(repo, configured.config, env)));
  return found;
}
