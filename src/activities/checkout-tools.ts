// The environment of whatever runs in a checkout: the user's, with each tool kept to that checkout.
import { existsSync, realpathSync, rmSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { privateBuildFolders } from '../checks/environment/build-folders.js';
import { isTrustedByMise, trusting } from '../checks/environment/mise.js';
import { pathsInto, relocated } from '../checks/environment/paths.js';
import { writeImportHook } from '../checks/environment/python-imports.js';
import * as python from '../checks/environment/python-projects.js';
import { layVirtualenv } from '../checks/environment/virtualenv.js';
import { isFile, isInside } from '../checks/files.js';
import type { Command } from '../domain/check.js';
import type { Environment } from '../domain/environment.js';
import type { RepoSpec, RunSpec } from '../domain/spec.js';
import type { Checkout } from '../git/checkout.js';
import { entries } from '../git/git.js';
import { uniqueName } from '../store/checkout-place.js';
import { readJson, writeJson } from '../store/files.js';
import type { Home } from '../store/home.js';

export interface Run {
  spec: RunSpec;
  env: Environment;
  deps: { home: Home };
}

/** What `provideTools` found in the base commit and on this machine. */
interface Tools {
  /** Of the shell's variables that the rest was worked out from. */
  given: string;
  tracked: string[];
  mise: boolean;
  /** Absent when the repository has no Python. */
  python?: { folders: string[]; manifests: string[]; layers: Record<string, Layer> };
}

/** One of the checkout's virtualenvs, with what it lies on. */
interface Layer {
  python: string;
  /** When each of the user's package folders last changed. */
  sites: Record<string, number>;
}

const MAKES_VIRTUALENV = /(^|\s)(uv (venv|sync)|venv|virtualenv)(\s|$)/;

const toolsFile = (checkout: Checkout) => path.join(checkout.stateDir, 'tools.json');
const hookOf = ({ place }: Checkout) => path.join(place.toolsDir, 'python');
const outerVirtualenv = ({ place }: Checkout) => path.join(place.toolsDir, 'venv');
const changedAt = (dir: string) => statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The user's checkout and, if that is a linked worktree, the main one. */
export function originalsOf({ root, gitDir, remote }: RepoSpec, env: Environment): string[] {
  const main = path.basename(gitDir) === '.git' ? path.dirname(gitDir) : root;
  // In a repository of dotfiles, every tool's own files would count as the project's.
  return remote ? [] : [...new Set([root, main])].filter((dir) => !isInside(dir, env.HOME ?? '/'));
}

async function survey({ spec, env }: Run, checkout: Checkout, given: string): Promise<Tools> {
  const originals = originalsOf(spec.repo, env);
  const listed = await checkout.repo.git(['ls-tree', '-r', '-z', '--name-only', spec.base.tree]);
  const files = entries(listed);
  const tracked = pathsInto(originals, env).filter((each) =>
    files.some((file) => `${file}/`.startsWith(`${each}/`)),
  );
  const mise = originals.length > 0 && (await isTrustedByMise(spec.repo.root, files, env));
  if (!files.some((file) => file.endsWith('.py'))) return { given, tracked, mise };

  writeImportHook(hookOf(checkout), { checkout: realpathSync(checkout.dir), originals, files });
  const [folders, manifests] = [python.pythonFolders(files), python.manifestsAmong(files)];
  return { given, tracked, mise, python: { folders, manifests, layers: {} } };
}

/** The virtualenvs that the checkout should have, each with the interpreter that it lies on. */
function wantedLayers({ spec, env }: Run, checkout: Checkout, folders: string[], setup: Command[]) {
  const { root } = spec.repo;
  const shells = python.shellsPython(env);
  const outer = shells ? { [outerVirtualenv(checkout)]: shells } : {};
  if (setup.some(({ run }) => MAKES_VIRTUALENV.test(run))) {
    return env.VIRTUAL_ENV || env.CONDA_PREFIX ? outer : {};
  }
  // At the same paths as the user's, since scripts and makefiles name them.
  const copied = spec.copy.filter((dir) => isFile(root, dir, 'pyvenv.cfg'));
  const own = [...python.virtualenvsIn(root, folders), ...copied]
    .filter((dir) => existsSync(path.join(checkout.dir, path.dirname(dir))))
    .map((dir) => [path.join(checkout.dir, dir), path.join(root, dir, 'bin/python')] as const);
  return { ...outer, ...Object.fromEntries(own) };
}

/**
 * Makes what `environmentIn` needs, or brings it up to date.
 * Returns a text that changes whenever what a set-up installed can no longer be relied on.
 */
export async function provideTools(run: Run, checkout: Checkout, setup: Command[]) {
  const { spec, env } = run;
  const originals = originalsOf(spec.repo, env);
  const given = JSON.stringify([spec.base.tree, env.PATH, pathsInto(originals, env)]);
  const before = readJson<Tools>(toolsFile(checkout));
  const tools =
    before?.given === given ? structuredClone(before) : await survey(run, checkout, given);

  const wanted = tools.python ? wantedLayers(run, checkout, tools.python.folders, setup) : {};
  const layers: Record<string, Layer> = {};
  for (const [dir, { python: was }] of Object.entries(before?.python?.layers ?? {})) {
    if (wanted[dir] !== was) rmSync(dir, { recursive: true, force: true });
  }
  for (const [dir, interpreter] of Object.entries(wanted)) {
    const layer = before?.python?.layers[dir];
    const unchanged = Object.entries(layer?.sites ?? {}).every(([at, ms]) => changedAt(at) === ms);
    if (layer && unchanged && isFile(dir, 'pyvenv.cfg')) {
      layers[dir] = layer;
      continue;
    }
    if (isInside(checkout.dir, dir)) checkout.exclude([path.relative(checkout.dir, dir)]);
    const cwd = originals.length > 0 ? spec.repo.root : checkout.dir;
    const sites = await layVirtualenv(
      dir,
      { python: interpreter, hook: hookOf(checkout), cwd },
      env,
    );
    if (!sites) continue;
    layers[dir] = {
      python: interpreter,
      sites: Object.fromEntries(sites.map((at) => [at, changedAt(at)])),
    };
  }
  if (tools.python) tools.python.layers = layers;
  if (JSON.stringify(tools) !== JSON.stringify(before)) writeJson(toolsFile(checkout), tools);
  return JSON.stringify([env.PATH, wanted]);
}

/** Drops what a set-up installed outside the checkout, or would take for still current. */
export function forgetInstalls(checkout: Checkout): void {
  for (const name of ['venv', 'uv_project_environment']) {
    rmSync(path.join(checkout.place.toolsDir, name), { recursive: true, force: true });
  }
  // uv builds a local package again only when its manifest is newer than the last build.
  for (const file of readJson<Tools>(toolsFile(checkout))?.python?.manifests ?? []) {
    if (isFile(checkout.dir, file)) {
      utimesSync(path.join(checkout.dir, file), new Date(), new Date());
    }
  }
}

function virtualenvIn(
  env: Environment,
  checkout: Checkout,
  dir: string | null,
  tools: Tools['python'],
) {
  const { folders = [], layers = {} } = tools ?? {};
  const outer = outerVirtualenv(checkout) in layers ? outerVirtualenv(checkout) : undefined;
  if (dir === null) return outer;
  const found = python.virtualenvFor(dir, python.virtualenvsIn(checkout.dir, folders));
  const inner = found && path.join(checkout.dir, found);
  // An active virtualenv is the user's choice over the project's, but not over one that set-up made.
  return inner && env.VIRTUAL_ENV && inner in layers ? (outer ?? inner) : (inner ?? outer);
}

/**
 * `dir` is where the command runs, within the checkout. A program with its `ownPython` may be a
 * script that needs the packages of the shell's, so no other environment is activated for it.
 */
export function environmentIn(
  { spec, env, deps }: Run,
  checkout: Checkout,
  dir: string,
  { ownPython = false } = {},
) {
  const tools = readJson<Tools>(toolsFile(checkout));
  const { link, toolsDir } = checkout.place;
  const cwd = path.join(checkout.dir, dir);
  const originals = originalsOf(spec.repo, env);
  const moved = relocated(env, {
    originals,
    checkout: checkout.dir,
    tracked: tools?.tracked ?? [],
  });
  const virtualenv = virtualenvIn(env, checkout, ownPython ? null : dir, tools?.python);
  const imports = [tools?.python && hookOf(checkout), python.sourceRoot(cwd)].filter(Boolean);
  const compose = `quintet-${uniqueName(deps.home, spec.id)}-${path.basename(link)}`;
  return {
    ...moved,
    ...privateBuildFolders(env, { checkout: checkout.dir, cwd, own: toolsDir }),
    ...(virtualenv && python.activating(virtualenv, moved)),
    ...(imports.length > 0 && {
      PYTHONPATH: [...imports, moved.PYTHONPATH].filter(Boolean).join(path.delimiter),
    }),
    ...(tools?.mise && trusting(checkout.dir, env)),
    // Compose names a project after its folder, which is also the name of the user's.
    COMPOSE_PROJECT_NAME: compose.toLowerCase().replaceAll(/[^\w-]/g, '-'),
  } satisfies Environment;
}
