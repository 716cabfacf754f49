// What Quintet would do in a repository, for `init` and `doctor`.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { describeCapabilities } from '../agents/capabilities.js';
import { describeAgent, installedAgent } from '../agents/probe.js';
import { detectChecks, detectSetup } from '../checks/detect.js';
import type { Command } from '../domain/check.js';
import { configSchema } from '../domain/config.js';
import type { Environment } from '../domain/environment.js';
import { codeOf, InputError, messageOf } from '../domain/errors.js';
import { ROLES } from '../domain/role.js';
import { shellWord } from '../domain/text.js';
import { gitIn } from '../git/git.js';
import { agentsIn, castRoles } from './casting.js';
import { CONFIG_FILE, readConfig } from './config-file.js';
import { commandsIn } from './intake.js';
import { locateRepository, requireIdentity } from './repository.js';
import { findOnPath } from '../agents/programs.js';

export interface Diagnosis {
  name: string;
  /** `problem`: a run could not start. */
  level: 'ok' | 'note' | 'problem';
  detail: string;
}

const fromRoot = ({ run, dir }: Command) => (dir === '.' ? run : `cd ${shellWord(dir)} && ${run}`);

/** Writes a quintet.yaml that spells out what is detected. It never replaces one. */
export async function writeConfig(dir: string, env: Environment) {
  const { root, startDir } = await locateRepository(path.resolve(dir), env);
  const setup = detectSetup(root, startDir).map(fromRoot);
  const checks = detectChecks(root, startDir).map((check) => ({
    name: check.name,
    run: fromRoot(check),
  }));
  const text = `# Every key is optional. This file runs commands, so it is trusted as a build script is.

agent: ${installedAgent(env).name}

# Runs in each new checkout.
${setup.length > 0 ? stringify({ setup }) : '# setup: ./install.sh\n'}
# Each must pass before anything is committed.
${checks.length > 0 ? stringify({ checks }) : '# checks:\n#   - { name: test, run: ./test.sh }\n'}
# Ignored files to bring into checkouts. They are never committed.
# copy: [.env]

# limits: { rounds: 6, budgetUsd: 20, idle: 10m }
`;
  const file = path.join(root, CONFIG_FILE);
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new InputError(`${file} already exists. Edit it, or remove it and run init again.`);
  }
  return { file, setup, checks };
}

export async function diagnoseProject(
  options: { repo?: string; config?: string },
  env: Environment,
): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  async function examine<T>(
    name: string,
    level: Diagnosis['level'],
    look: () => Promise<T> | T,
    say: (value: T) => string,
  ) {
    try {
      const value = await look();
      found.push({ name, level: 'ok', detail: say(value) });
      return value;
    } catch (error) {
      found.push({ name, level, detail: messageOf(error) });
      return undefined;
    }
  }

  const dir = path.resolve(options.repo ?? '.');
  const repo = await examine(
    'repository',
    'note',
    () => locateRepository(dir, env),
    ({ root }) => root,
  );
  const root = repo?.root ?? process.cwd();
  const git = gitIn(root, { env });
  await examine('git', 'problem', () => git(['version']), String);
  await examine(
    'git identity',
    'problem',
    () => requireIdentity(git),
    () => 'set',
  );
  const installed = installedAgent(env);
  const configured = await examine(
    'configuration',
    'problem',
    async () => {
      const config = await readConfig(root, options.config);
      return { config, roles: castRoles(config, config.agent ?? installed.name) };
    },
    () => 'valid',
  );

  if (
    configured &&
    ROLES.some((role) => !(configured.config.roles[role]?.agent ?? configured.config.agent))
  ) {
    found.push({ name: 'agent', level: 'ok', detail: installed.notice });
  }
  const roles = configured?.roles ?? castRoles(configSchema.parse({}), installed.name);
  for (const { agent, models } of agentsIn(roles)) {
    const name = `agent ${agent.name}`;
    const described = await examine(
      name,
      'problem',
      () => describeAgent(agent, { env, repo: root }, models),
      ({ program, version, sandbox, capabilities }) =>
        `${[program, version].filter(Boolean).join(' ')}; sandbox: ${sandbox}. ${describeCapabilities(capabilities)}`,
    );
    for (const detail of described?.notes ?? []) found.push({ name, level: 'note', detail });
  }

  if (repo && configured) {
    const given = commandsIn(configured.config);
    const setup = given.setup ?? detectSetup(root, repo.startDir);
    const checks = given.checks ?? detectChecks(root, repo.startDir);
    // Only a detected command is known to start with its program.
    const detected = [...(given.setup ? [] : setup), ...(given.checks ? [] : checks)];
    for (const program of new Set(detected.map(({ run }) => run.split(' ')[0] ?? ''))) {
      if (!/^[\w-]+$/.test(program) || findOnPath(program, env)) continue;
      const detail = `This project uses ${program}, which is not on PATH. Install it, or set \`setup\` and \`checks\`.`;
      found.push({ name: program, level: 'problem', detail });
    }
    found.push(
      { name: 'set-up', level: 'ok', detail: setup.map(fromRoot).join('; ') || 'none' },
      checks.length > 0
        ? { name: 'checks', level: 'ok', detail: checks.map(fromRoot).join('; ') }
        : {
            name: 'checks',
            level: 'note',
            detail: 'None, so results will be unverified. List `checks` in quintet.yaml.',
          },
    );
  }
  return found;
}
