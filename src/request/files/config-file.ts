import { lstatSync } from 'node:fs';
import path from 'node:path';
import {
  type Check,
  type Command,
  DEFAULT_COMMAND_TIMEOUT_MS,
} from '../../domain/verdicts/check.js';
import { type Config, configSchema } from '../../domain/config.js';
import { LIMITS } from '../../domain/limits.js';
import { problemsIn } from '../../domain/schema.js';
import type { Environment } from '../../domain/environment.js';
import { userConfigFile } from '../../sandbox/needs/folders.js';
import { overlay } from './config-layers.js';
import {
  CONFIG_FILE,
  lookalikesIn,
  refuseLookalikes,
  refuseUserLookalikes,
} from './config-names.js';
import { invalidFile, readTextFile } from './text-file.js';
import { parseYaml } from './yaml.js';
import type { SandboxSpec } from '../../domain/sandbox/sandbox.js';

export interface ConfigFile {
  file: string;
  /** As it was written, and as it reads by itself. */
  data: unknown;
  config: Config;
}

/** The files are those that were read: the user's, and the project's over it. */
export type LoadedConfig = Config & { files: { user?: ConfigFile; project?: ConfigFile } };

function validated(data: unknown, file: string): Config {
  // Compiling a parser costs more than the one parse that it would serve.
  const parsed = configSchema.safeParse(data, { jitless: true });
  if (parsed.success) return parsed.data;
  const note = ' (docs/reference/configuration.md lists the keys)';
  throw invalidFile(file, 'configuration', problemsIn(parsed.error), note);
}

export function parseConfigFile(text: string, file: string): ConfigFile {
  const data = parseYaml(text, file);
  return { file, data, config: validated(data, file) };
}

export const parseConfig = (text: string, file: string) => parseConfigFile(text, file).config;

const readConfigFile = async (file: string) =>
  parseConfigFile(await readTextFile('the configuration', file, LIMITS.configBytes), file);

const isThere = (file: string) => lstatSync(file, { throwIfNoEntry: false }) !== undefined;

/** Puts the user's own file, if there is one, under the project's. */
export async function overUserConfig(
  env: Environment,
  project?: ConfigFile,
): Promise<LoadedConfig> {
  const file = userConfigFile(env);
  if (project && Object.hasOwn(project.data ?? {}, 'retention')) {
    const problem = `retention: it is for a whole machine, and for no one repository. Move it to ${file}`;
    throw invalidFile(project.file, 'configuration', [problem]);
  }
  const user = isThere(file) ? await readConfigFile(file) : undefined;
  if (!user) refuseUserLookalikes(file);
  const config =
    user && project
      ? validated(overlay(user.data, project.data), `${project.file}, over ${file},`)
      : ((user ?? project)?.config ?? configSchema.parse({}));
  return { ...config, files: { user, project } };
}

/** Reads `given`, or else the repository's own file if it has one, over the user's. */
export async function readConfig(root: string, env: Environment, given?: string, startDir = '.') {
  const file = given ?? path.join(root, CONFIG_FILE);
  if (given || isThere(file)) return overUserConfig(env, await readConfigFile(file));
  refuseLookalikes(lookalikesIn(root, startDir));
  return overUserConfig(env);
}

export function commandsIn(config: Config): { setup: Command[] | null; checks: Check[] | null } {
  const usual = { dir: '.', timeoutMs: DEFAULT_COMMAND_TIMEOUT_MS };
  const checks = config.checks?.map(({ name, run, timeout = usual.timeoutMs, junit }) => {
    return { name, junit, run, ...usual, timeoutMs: timeout };
  });
  return { setup: config.setup?.map((run) => ({ run, ...usual })) ?? null, checks: checks ?? null };
}

const SERVICE_TIMEOUT_MS = 10 * 60_000;

export function sandboxIn({ sandbox, services, teardown }: Config, ownCommit: string): SandboxSpec {
  const commands = (given: string[] = []) =>
    given.map((run) => ({ run, dir: '.', timeoutMs: SERVICE_TIMEOUT_MS }));
  return { ...sandbox, ownCommit, services: commands(services), teardown: commands(teardown) };
}
