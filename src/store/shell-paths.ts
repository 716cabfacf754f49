// A shell's environment outlives the shell, and with it its working folder and its temporary one.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import { AUTHORITY_VARIABLES } from '../domain/network.js';

const TEMPORARY = ['TMPDIR', 'TMP', 'TEMP', 'TEMPDIR'];

/** Call it in the shell's own folder. */
export function withAbsolutePaths(env: Environment): Environment {
  const paths = [...AUTHORITY_VARIABLES, ...TEMPORARY].flatMap((name) =>
    env[name] && existsSync(env[name]) ? [[name, path.resolve(env[name])] as const] : [],
  );
  return { ...env, ...Object.fromEntries(paths) };
}

/** nix-shell, for one, deletes its temporary folder as it exits. Programs then use the system's. */
export function withoutDeletedFolders(env: Environment): Environment {
  const isDeleted = ([name, value]: [string, string]) =>
    TEMPORARY.includes(name) && path.isAbsolute(value) && !existsSync(value);
  return Object.fromEntries(Object.entries(env).filter((entry) => !isDeleted(entry)));
}
