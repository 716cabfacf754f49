import type { Environment } from '../../domain/environment.js';
import { execProgram } from '../../processes/programs.js';

const TIMEOUT_MS = 60_000;

/** Puts a quick question to one of the user's programs. Undefined when it cannot answer. */
export function ask(program: string, args: string[], cwd: string, env: Environment) {
  return execProgram(program, args, { cwd, env, timeout: TIMEOUT_MS }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}
