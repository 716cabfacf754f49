// A checkout's Python: its import hook and its virtualenvs, made from what the user has.
import { copyFileSync, existsSync, realpathSync, rmSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { writeImportHook } from '../../checks/environment/python-imports.js';
import * as projects from '../../checks/environment/python-projects.js';
import { ensureVirtualenv } from '../../checks/environment/virtualenv.js';
import { ancestry, isFile, isInside, leadsInside } from '../../checks/files.js';
import type { Command } from '../../domain/verdicts/check.js';
import type { Environment } from '../../domain/environment.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { entries, gitIn } from '../../git/git.js';

export interface PythonFacts {
  /** Those that may have a virtualenv. */
  folders: string[];
  manifests: string[];
  /** Ignored files that an install has written among the user's sources. */
  versionFiles: string[];
}

/** The checkout's virtualenvs, each with its interpreter and when the user's packages last changed. */
export type Layers = Record<string, { python: string; sites: Record<string, number> }>;

interface Setting {
  spec: RunSpec;
  env: Environment;
  checkout: Checkout;
}

const MAKES_VIRTUALENV = /(^|\s)(uv (venv|sync)|venv|virtualenv)(\s|$)/;

const hookOf = ({ place }: Checkout) => path.join(place.toolsDir, 'python');
const outerVirtualenv = ({ place }: Checkout) => path.join(place.toolsDir, 'venv');
const changedAt = (dir: string) => statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Writes the import hook, if the base commit's `files` have any Python. */
export async function surveyPython(
  { spec, env, checkout }: Setting,
  originals: string[],
  files: string[],
): Promise<PythonFacts | undefined> {
  if (!files.some((file) => file.endsWith('.py'))) return undefined;
  writeImportHook(hookOf(checkout), { checkout: realpathSync(checkout.dir), originals, files });
  const input = projects.versionFilesIn(spec.repo.root, files).join('\0');
  const git = gitIn(spec.repo.root, { env });
  const ignored = input && (await git(['check-ignore', '-z', '--stdin'], { input, allow: [1] }));
  return {
    folders: projects.pythonFolders(files),
    manifests: projects.manifestsAmong(files),
    versionFiles: entries(ignored),
  };
}

/** The virtualenvs that the checkout should have, each with the interpreter that it lies on. */
function wantedLayers({ spec, env, checkout }: Setting, folders: string[], setup: Command[]) {
  const { root } = spec.repo;
  const shells = projects.shellsPython(env);
  const outer = shells ? { [outerVirtualenv(checkout)]: shells } : {};
  if (setup.some(({ run }) => MAKES_VIRTUALENV.test(run))) {
    return env.VIRTUAL_ENV || env.CONDA_PREFIX ? outer : {};
  }
  // At the same paths as the user's, since scripts and makefiles name them.
  const copied = spec.copy.filter((dir) => isFile(root, dir, 'pyvenv.cfg'));
  const own = [...projects.virtualenvsIn(root, folders), ...copied]
    .filter((dir) => existsSync(path.join(checkout.dir, path.dirname(dir))))
    .filter((dir) => leadsInside(checkout.dir, path.join(checkout.dir, path.dirname(dir))))
    .map((dir) => [path.join(checkout.dir, dir), path.join(root, dir, 'bin/python')] as const);
  return { ...outer, ...Object.fromEntries(own) };
}

/** Makes what is missing or out of date. `before` is what the last call returned. */
export async function providePython(
  setting: Setting,
  { folders, versionFiles }: PythonFacts,
  setup: Command[],
  before: Layers,
): Promise<Layers> {
  const { spec, env, checkout } = setting;
  for (const file of versionFiles) {
    const [from, to] = [path.join(spec.repo.root, file), path.join(checkout.dir, file)];
    const isMissing = isFile(to, '../__init__.py') && !existsSync(to);
    if (isFile(from) && isMissing && leadsInside(checkout.dir, to)) copyFileSync(from, to);
  }

  const wanted = wantedLayers(setting, folders, setup);
  for (const [dir, { python }] of Object.entries(before)) {
    const isOurs =
      dir === outerVirtualenv(checkout) || leadsInside(checkout.dir, path.dirname(dir));
    if (isOurs && wanted[dir] !== python) rmSync(dir, { recursive: true, force: true });
  }
  const layers: Layers = {};
  for (const [dir, python] of Object.entries(wanted)) {
    const layer = isFile(dir, 'pyvenv.cfg') && before[dir];
    if (layer && Object.entries(layer.sites).every(([at, ms]) => changedAt(at) === ms)) {
      layers[dir] = layer;
      continue;
    }
    if (isInside(checkout.dir, dir)) checkout.excludes.add([path.relative(checkout.dir, dir)]);
    const cwd = spec.repo.remote ? checkout.dir : spec.repo.root;
    const sites = await ensureVirtualenv(dir, { python, hook: hookOf(checkout), cwd }, env);
    if (!sites) continue;
    layers[dir] = { python, sites: Object.fromEntries(sites.map((at) => [at, changedAt(at)])) };
  }
  return layers;
}

/** Drops what a set-up installed outside the checkout, or would take for still current. */
export function forgetPythonInstalls(checkout: Checkout, { manifests }: PythonFacts): void {
  const ofUv = path.join(checkout.place.toolsDir, 'uv_project_environment');
  for (const dir of [outerVirtualenv(checkout), ofUv]) {
    rmSync(dir, { recursive: true, force: true });
  }
  // uv builds a local package again only when its manifest is newer than the last build.
  for (const file of manifests.map((each) => path.join(checkout.dir, each))) {
    if (isFile(file)) utimesSync(file, new Date(), new Date());
  }
}

/** With `ownPython`, only the shell's own environment is activated. */
export function pythonVariables(
  { env, checkout }: Omit<Setting, 'spec'>,
  { folders }: PythonFacts,
  layers: Layers,
  { dir, ownPython }: { dir: string; ownPython: boolean },
): Environment {
  const outer = outerVirtualenv(checkout) in layers ? outerVirtualenv(checkout) : undefined;
  // A project's command does not borrow the virtualenv of another project below it.
  const isProject = projects.sourceRoot(path.join(checkout.dir, dir)) !== undefined;
  const near = isProject ? ancestry(dir) : folders;
  const found = projects.virtualenvFor(dir, projects.virtualenvsIn(checkout.dir, near));
  const inner = found && !ownPython ? path.join(checkout.dir, found) : undefined;
  // An active virtualenv is the user's choice over the project's, but not over one that set-up made.
  const chosen = inner && env.VIRTUAL_ENV && inner in layers ? (outer ?? inner) : (inner ?? outer);
  const imports = [hookOf(checkout), projects.sourceRoot(path.join(checkout.dir, dir))];
  return {
    ...(chosen && projects.activating(chosen, env)),
    PYTHONPATH: [...imports, env.PYTHONPATH].filter(Boolean).join(path.delimiter),
  };
}
