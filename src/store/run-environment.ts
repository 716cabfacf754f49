import { rmSync } from 'node:fs';
import type { Environment } from '../domain/environment.js';
import { readEnvironment, writeEnvironment } from './environment-file.js';
import type { Home } from './home.js';

export const ENV_FILE = 'env.json';

/** The environment of the shell that started a run. It is kept on disk, and never in Temporal. */
export function saveEnvironment(home: Home, runId: string, env: Environment): void {
  writeEnvironment(home.run(runId, ENV_FILE), env);
}

/** A sub-issue has its lead's, until a person gives it another. */
export function loadEnvironment(home: Home, runId: string): Environment | undefined {
  const own = readEnvironment(home.run(runId, ENV_FILE));
  if (own) return own;
  return runId.includes('.') ? loadEnvironment(home, runId.replace(/\.[^.]*$/, '')) : undefined;
}

export function forgetEnvironment(home: Home, runId: string): void {
  rmSync(home.run(runId, ENV_FILE), { force: true });
}
