import type { Environment } from '../../domain/environment.js';
import { codeOf, InputError, messageOf } from '../../domain/errors.js';
import { lastLine } from '../../domain/text.js';
import { execProgram, findOnPath } from '../../processes/programs.js';
import { inspectProgram, type Program } from '../shared/version.js';

const VERSIONS = {
  // An older one refuses the setting that turns its sub-agents off.
  oldest: '0.145.0',
  printed: /codex\S* (\d+\.\d+\.\d+)/,
};
const ADVICE = 'Install it with `npm install -g @openai/codex@latest`, or choose another agent.';

/** Rejects with an InputError when there is none that will do. */
export async function chooseCodex(env: Environment): Promise<Program> {
  const path = findOnPath('codex', env);
  if (!path) throw new InputError('Codex was not found: there is no `codex` on PATH.', ADVICE);
  const found = await inspectProgram(path, VERSIONS, env);
  if ('fault' in found) throw new InputError(`Codex cannot be used: ${found.fault}.`, ADVICE);
  return { path, version: found.version };
}

const TRIAL_TIMEOUT_MS = 30_000;
const BAD_USAGE = 2;

/** Why Codex cannot run a command in its sandbox here, if so. It runs none outside of it. */
export async function sandboxFault(program: string, env: Environment): Promise<string | undefined> {
  try {
    const options = { env, cwd: '/', timeout: TRIAL_TIMEOUT_MS };
    await execProgram(program, ['sandbox', '--', '/bin/sh', '-c', ':'], options);
    return undefined;
  } catch (error) {
    // A version that spells this subcommand in another way says nothing about its sandbox.
    return codeOf(error) === BAD_USAGE ? undefined : lastLine(messageOf(error));
  }
}
