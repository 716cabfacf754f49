import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import which from 'which';
import type { Environment } from '../domain/environment.js';

/** Finds an executable on a run's PATH, never on this process's. */
export function findOnPath(name: string, env: Environment): string | undefined {
  return (env.PATH && which.sync(name, { path: env.PATH, nothrow: true })) || undefined;
}

/** For a quick question to a program, which needs no supervision. Rejects unless it exits with 0. */
export const execProgram = promisify(execFile);

/** What a program prints on stdout. Undefined when it fails, is missing or takes too long. */
export function askProgram(
  program: string,
  args: string[],
  { timeout = 60_000, ...options }: { env: Environment; cwd?: string; timeout?: number },
): Promise<string | undefined> {
  return execProgram(program, args, { ...options, timeout }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}

/** Node's flags for a helper process that should use little memory. */
export const SMALL_NODE_FLAGS = ['--max-semi-space-size=1', '--single-threaded', '--no-opt'];
