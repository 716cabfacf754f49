// A pull request's watcher in the home: its id, and the environment that it keeps while it lasts.
import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Environment } from '../domain/environment.js';
import { readEnvironment, writeEnvironment } from './environment-file.js';
import type { Home } from './home.js';

/**
 * The workflow id of a pull request's watcher. Temporal runs one workflow per id, so there is one
 * watcher. No run's id starts with `_`.
 */
export const watcherId = (url: string) => `_pull-${hash('sha256', url.toLowerCase()).slice(0, 20)}`;

/** `first` is the run that began the watch. */
const fileOf = (home: Home, first: string) => home.path('watchers', `${first}.json`);

export function saveWatcherEnvironment(home: Home, first: string, env: Environment): void {
  writeEnvironment(fileOf(home, first), env);
}

export function loadWatcherEnvironment(home: Home, first: string): Environment | undefined {
  return readEnvironment(fileOf(home, first));
}

export function forgetWatcherEnvironment(home: Home, first: string): void {
  rmSync(fileOf(home, first), { force: true });
}
