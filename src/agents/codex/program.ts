import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../../domain/environment.js';
import { codeOf, messageOf } from '../../domain/errors.js';

export const NO_CODEX =
  'Codex was not found: there is no `codex` on PATH. Install it with ' +
  '`npm install -g @openai/codex`, or choose another agent.';

const TRIAL_TIMEOUT_MS = 30_000;
const BAD_USAGE = 2;

/** Why Codex cannot run a command in its sandbox here, if so. It runs none outside of it. */
export async function sandboxFault(program: string, env: Environment): Promise<string | undefined> {
  try {
    const options = { env, cwd: '/', timeout: TRIAL_TIMEOUT_MS };
    await promisify(execFile)(program, ['sandbox', '--', '/bin/sh', '-c', ':'], options);
    return undefined;
  } catch (error) {
    // A version that spells this subcommand in another way says nothing about its sandbox.
    return codeOf(error) === BAD_USAGE ? undefined : messageOf(error).trim().split('\n').at(-1);
  }
}
