import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../../domain/environment.js';

const PATIENCE_MS = 60_000;

/** Puts a quick question to one of the user's programs. Undefined when it cannot answer. */
export function ask(program: string, args: string[], cwd: string, env: Environment) {
  return promisify(execFile)(program, args, { cwd, env, timeout: PATIENCE_MS }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}
