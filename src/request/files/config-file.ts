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
import { CONFIG_FILE, lookalikesIn, refuseLookalikes } from './config-names.js';
import { invalidFile, readTextFile } from './text-file.js';
import { parseYaml } from './yaml.js';
import type { SandboxSpec } from '../../domain/sandbox/sandbox.js';

export function parseConfig(text: string, file: string): Config {
  // Compiling a parser costs more than the one parse that it would serve.
  const parsed = configSchema.safeParse(parseYaml(text, file), { jitless: true });
  if (parsed.success) return parsed.data;
  const note = ' (docs/configuration.md lists the keys)';
  throw invalidFile(file, 'configuration', problemsIn(parsed.error), note);
}

/** Reads `given`, or else the repository's own file, if it has one. */
export async function readConfig(root: string, given?: string, startDir = '.'): Promise<Config> {
  const file = given ?? path.join(root, CONFIG_FILE);
  if (given || lstatSync(file, { throwIfNoEntry: false })) {
    return parseConfig(await readTextFile('the configuration', file, LIMITS.configBytes), file);
  }
  refuseLookalikes(lookalikesIn(root, startDir));
  return configSchema.parse({});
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
