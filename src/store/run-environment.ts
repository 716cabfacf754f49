import { rmSync } from 'node:fs';
import type { Environment } from '../domain/environment.js';
import { readJson, writeJson } from './files.js';
import type { Home } from './home.js';
import { withAbsolutePaths, withoutDeletedFolders } from './shell-paths.js';

export const ENV_FILE = 'env.json';

/** The environment of the shell that started a run. It is kept on disk, and never in Temporal. */
export function saveEnvironment(home: Home, runId: string, env: Environment): void {
  writeJson(home.run(runId, ENV_FILE), withAbsolutePaths(env));
}

/** A sub-issue has its lead's, until a person gives it another. */
export function loadEnvironment(home: Home, runId: string): Environment | undefined {
  const own = readJson<Environment>(home.run(runId, ENV_FILE));
  if (own) return withoutDeletedFolders(own);
  return runId.includes('.') ? loadEnvironment(home, runId.replace(/\.[^.]*$/, '')) : undefined;
}

export function forgetEnvironment(home: Home, runId: string): void {
  rmSync(home.run(runId, ENV_FILE), { force: true });
}
