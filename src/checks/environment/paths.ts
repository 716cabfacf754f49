// A shell's variables can lead into the user's own copy of the project, as `PYTHONPATH=$PWD/src` does.
// Tests would then pass on code that is not the candidate's.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import type { RepoSpec } from '../../domain/run/spec.js';
import { isInside } from '../files.js';

export interface Relocation {
  /** The user's checkouts of the repository, innermost first. */
  originals: string[];
  checkout: string;
  /** Those of `pathsInto` that the base commit has. */
  tracked: string[];
}

const SEARCH_PATH = /(PATH|LIB|DIRS)$/;

/** The user's checkout and, if that is a linked worktree, the main one. */
export function originalsOf({ root, gitDir, remote, later }: RepoSpec, env: Environment): string[] {
  const main = path.basename(gitDir) === '.git' ? path.dirname(gitDir) : root;
  const all = new Set([root, main, ...(later?.folders ?? [])]);
  // In a repository of dotfiles, every tool's own files would count as the project's.
  return remote ? [] : [...all].filter((dir) => !isInside(dir, env.HOME ?? '/'));
}

function relativeTo(originals: string[], entry: string): string | undefined {
  if (!path.isAbsolute(entry)) return undefined;
  const spellings = existsSync(entry) ? [entry, realpathSync(entry)] : [entry];
  for (const original of originals) {
    const inside = spellings.find((each) => isInside(original, each));
    if (inside) return path.relative(original, inside) || '.';
  }
  return undefined;
}

/** The paths of the repository that the variables name. */
export function pathsInto(originals: string[], env: Environment): string[] {
  const entries = Object.values(env).flatMap((value) => value.split(path.delimiter));
  return [...new Set(entries.flatMap((entry) => relativeTo(originals, entry) ?? []))];
}

/**
 * Points the variables at the checkout. An ignored path that the checkout lacks stays the user's,
 * but a search path tries the checkout's first, since a check may be about to build it.
 */
export function relocated(env: Environment, { originals, checkout, tracked }: Relocation) {
  const relocate = (name: string, entry: string): string[] => {
    const relative = relativeTo(originals, entry);
    if (relative === undefined) return [entry];
    const here = path.join(checkout, relative);
    if (tracked.includes(relative) || existsSync(here)) return [here];
    return SEARCH_PATH.test(name) ? [here, entry] : [entry];
  };
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [
      name,
      value
        .split(path.delimiter)
        .flatMap((entry) => relocate(name, entry))
        .join(path.delimiter),
    ]),
  );
}
