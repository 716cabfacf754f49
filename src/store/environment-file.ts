// A shell's environment, kept in a file for processes that start later.
import type { Environment } from '../domain/environment.js';
import { readJson, writeJson } from './files.js';
import { withAbsolutePaths, withoutDeletedFolders } from './shell-paths.js';

export function writeEnvironment(file: string, env: Environment): void {
  writeJson(file, withAbsolutePaths(env));
}

export function readEnvironment(file: string): Environment | undefined {
  const env = readJson<Environment>(file);
  return env && withoutDeletedFolders(env);
}
