import { rmSync } from 'node:fs';
import type { Environment } from '../domain/environment.js';
import { readJson, writeJson } from './files.js';
import type { Home } from './home.js';

/** The environment of the shell that started a run. It is kept on disk, and never in Temporal. */
export function saveEnvironment(home: Home, runId: string, env: Environment): void {
  writeJson(home.run(runId, 'env.json'), env);
}

/** A sub-issue has its lead's, until a person gives it another. */
export function loadEnvironment(home: Home, runId: string): Environment | undefined {
  const own = readJson<Environment>(home.run(runId, 'env.json'));
  return own || !runId.includes('.') ? own : loadEnvironment(home, runId.replace(/\.[^.]*$/, ''));
}

export function forgetEnvironment(home: Home, runId: string): void {
  rmSync(home.run(runId, 'env.json'), { force: true });
}
