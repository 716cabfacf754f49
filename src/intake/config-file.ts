import { existsSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { type Config, configSchema } from '../domain/config.js';
import { InputError, messageOf } from '../domain/errors.js';
import { problemsIn } from '../domain/handoffs.js';
import { LIMITS } from '../domain/limits.js';
import { readTextFile } from './text-file.js';

export const CONFIG_FILE = 'quintet.yaml';

/** With `text`, no value is read as a number or a boolean. */
export function parseYaml(text: string, file: string, values: 'typed' | 'text' = 'typed'): unknown {
  // A key with nothing after it, as when its entries are commented out, is a key left out.
  const withoutNulls = (_key: unknown, value: unknown) => value ?? undefined;
  const scalars = values === 'text' ? { schema: 'failsafe', customTags: ['null' as const] } : {};
  try {
    return parse(text, withoutNulls, { merge: true, logLevel: 'error', ...scalars }) ?? {};
  } catch (error) {
    throw new InputError(`${file} is not valid YAML. Mend it here: ${messageOf(error).trimEnd()}`);
  }
}

export function parseConfig(text: string, file: string): Config {
  const parsed = configSchema.safeParse(parseYaml(text, file));
  if (parsed.success) return parsed.data;
  const problems = problemsIn(parsed.error).map((problem) => `  ${problem}`);
  throw new InputError(
    [
      `${file} is not a valid configuration. Mend these (docs/configuration.md lists the keys):`,
      ...problems,
    ].join('\n'),
  );
}

/** Reads `given`, or else the repository's own file, if it has one. */
export async function readConfig(root: string, given?: string): Promise<Config> {
  const file = given ?? path.join(root, CONFIG_FILE);
  if (given || existsSync(file)) {
    return parseConfig(await readTextFile('the configuration', file, LIMITS.configBytes), file);
  }
  if (existsSync(path.join(root, 'quintet.yml'))) {
    throw new InputError(
      `Found quintet.yml, which Quintet does not read. Rename it to ${CONFIG_FILE}.`,
    );
  }
  return configSchema.parse({});
}
