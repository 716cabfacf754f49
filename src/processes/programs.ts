import which from 'which';
import type { Environment } from '../domain/environment.js';

/** Finds an executable on a run's PATH, never on this process's. */
export function findOnPath(name: string, env: Environment): string | undefined {
  return (env.PATH && which.sync(name, { path: env.PATH, nothrow: true })) || undefined;
}
