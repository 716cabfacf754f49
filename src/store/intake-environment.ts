// The environment of the shell that made an intake's schedule, for the runs that it starts.
import { rmSync } from 'node:fs';
import type { Environment } from '../domain/environment.js';
import { readEnvironment, writeEnvironment } from './environment-file.js';
import { listDir } from './files.js';
import type { Home } from './home.js';

const fileOf = (home: Home, id: string) => home.path('intakes', `${encodeURIComponent(id)}.json`);

export function saveIntakeEnvironment(home: Home, id: string, env: Environment): void {
  writeEnvironment(fileOf(home, id), env);
}

export function loadIntakeEnvironment(home: Home, id: string): Environment | undefined {
  return readEnvironment(fileOf(home, id));
}

export function forgetIntakeEnvironment(home: Home, id: string): void {
  rmSync(fileOf(home, id), { force: true });
}

export function intakeIdsIn(home: Home): string[] {
  const names = listDir(home.path('intakes'));
  return names.flatMap((name) => (name.endsWith('.json') ? name.slice(0, -'.json'.length) : []));
}
