// A shell's environment, kept in a file for processes that start after the shell has gone.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import { AUTHORITY_VARIABLES } from '../domain/network.js';
import { readJson, writeJson } from './files.js';

const TEMPORARY = ['TMPDIR', 'TMP', 'TEMP', 'TEMPDIR'];

/** A relative path would mean another file to a process that starts in another folder. */
function withAbsolutePaths(env: Environment): Environment {
  const paths = [...AUTHORITY_VARIABLES, ...TEMPORARY].flatMap((name) =>
    env[name] && existsSync(env[name]) ? [[name, path.resolve(env[name])] as const] : [],
  );
  return { ...env, ...Object.fromEntries(paths) };
}

/** nix-shell, for one, deletes its temporary folder as it exits. Programs then use the system's. */
function withoutDeletedFolders(env: Environment): Environment {
  const isDeleted = ([name, value]: [string, string]) =>
    TEMPORARY.includes(name) && path.isAbsolute(value) && !existsSync(value);
  return Object.fromEntries(Object.entries(env).filter((entry) => !isDeleted(entry)));
}

export function writeEnvironment(file: string, env: Environment): void {
  writeJson(file, withAbsolutePaths(env));
}

export function readEnvironment(file: string): Environment | undefined {
  const env = readJson<Environment>(file);
  return env && withoutDeletedFolders(env);
}
