import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { installedAgent } from '../../agents/locate.js';
import { detectChecks, detectSetup } from '../../checks/detect.js';
import type { Command } from '../../domain/verdicts/check.js';
import type { Environment } from '../../domain/environment.js';
import { codeOf, InputError } from '../../domain/errors.js';
import { shellWord } from '../../domain/text.js';
import { CONFIG_FILE, lookalikesIn, refuseLookalikes } from '../files/config-names.js';
import { locateRepository } from '../repository/local.js';

export const fromRoot = ({ run, dir }: Command) =>
  dir === '.' ? run : `cd ${shellWord(dir)} && ${run}`;

/** Writes a quintet.yaml that spells out what is detected. It never replaces one. */
export async function writeConfig(dir: string, env: Environment) {
  const { root, startDir } = await locateRepository(dir, env);
  const setup = detectSetup(root, startDir).map(fromRoot);
  const detected = detectChecks(root, startDir);
  // Listed checks are taken at their word, and a linter alone must not verify a change.
  const listed = detected.some((check) => check.detected === 'tests') ? detected : [];
  const checks = listed.map((check) => ({ name: check.name, run: fromRoot(check) }));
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
  if (!existsSync(file)) refuseLookalikes(lookalikesIn(root, startDir));
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new InputError(`${file} already exists.`, 'Edit it, or remove it and run init again.');
  }
  return { file, setup, checks };
}
