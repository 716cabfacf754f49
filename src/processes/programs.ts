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
