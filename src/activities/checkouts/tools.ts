// The environment of whatever runs in a checkout: the user's, with each tool kept to that checkout.
import path from 'node:path';
import { privateBuildFolders } from '../../checks/environment/build-folders.js';
import { isTrustedByMise, trusting } from '../../checks/environment/mise.js';
import { originalsOf, pathsInto, relocated } from '../../checks/environment/paths.js';
import type { Command } from '../../domain/verdicts/check.js';
import type { Environment } from '../../domain/environment.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { uniqueName } from '../../store/checkout-place.js';
import { readJson, writeJson } from '../../store/files.js';
import { removeTree } from '../../store/removal.js';
import type { RunFiles } from '../run/files.js';
import {
  forgetPythonInstalls,
  type Layers,
  providePython,
  type PythonFacts,
  pythonVariables,
  surveyPython,
} from './python.js';
import { isFile } from '../../checks/files.js';

export type ToolDeps = RunFiles & { env: Environment };

/** What `provideTools` found in the base commit and on this machine. */
interface Tools {
  /** What the rest was worked out from. */
  given: string;
  tracked: string[];
  mise: boolean;
  python?: PythonFacts;
  layers?: Layers;
}

const toolsFile = (checkout: Checkout) => path.join(checkout.stateDir, 'tools.json');

async function survey({ spec, env }: ToolDeps, checkout: Checkout, originals: string[]) {
  const files = await checkout.repo.filesIn(spec.base.tree);
  return {
    tracked: pathsInto(originals, env).filter((each) =>
      files.some((file) => `${file}/`.startsWith(`${each}/`)),
    ),
    mise: await isTrustedByMise(spec.repo.root, files, env),
    python: await surveyPython({ spec, env, checkout }, originals, files),
  };
}

/**
 * Makes what `environmentIn` needs, or brings it up to date.
 * Returns a text that changes whenever what a set-up installed can no longer be relied on.
 */
export async function provideTools(run: ToolDeps, checkout: Checkout, setup: Command[]) {
  const { spec, env } = run;
  const originals = originalsOf(spec.repo, env);
  const given = JSON.stringify([spec.base.tree, checkout.dir, env.PATH, pathsInto(originals, env)]);
  const before = readJson<Tools>(toolsFile(checkout));
  const found = before?.given === given ? before : await survey(run, checkout, originals);
  const tools: Tools = { given, ...found };
  if (tools.python) {
    const setting = { spec, env, checkout };
    tools.layers = await providePython(setting, tools.python, setup, before?.layers ?? {});
  }
  if (JSON.stringify(tools) !== JSON.stringify(before)) writeJson(toolsFile(checkout), tools);
  return [env.PATH, ...Object.values(tools.layers ?? {}).map(({ python }) => python)].join('\n');
}

/** Removes all that tools have kept for the checkout outside its files. `provideTools` starts anew. */
export async function removeTools(checkout: Checkout): Promise<void> {
  await removeTree(toolsFile(checkout));
  await removeTree(checkout.place.toolsDir);
}

/** The user's own virtualenvs, on which the checkout's lie. */
export function borrowedVirtualenvs(checkout: Checkout): string[] {
  const { layers = {} } = readJson<Tools>(toolsFile(checkout)) ?? {};
  return Object.values(layers)
    .map(({ python }) => path.dirname(path.dirname(python)))
    .filter((dir) => isFile(dir, 'pyvenv.cfg'));
}

export function forgetInstalls(checkout: Checkout): void {
  const { python } = readJson<Tools>(toolsFile(checkout)) ?? {};
  if (python) forgetPythonInstalls(checkout, python);
}

/**
 * `dir` is where the command runs, within the checkout. A program with its `ownPython` may be a
 * script that needs the packages of the shell's.
 */
export function environmentIn(
  { spec, env: shells, home }: ToolDeps,
  checkout: Checkout,
  dir: string,
  { ownPython = false } = {},
): Environment {
  const { tracked = [], mise, python, layers = {} } = readJson<Tools>(toolsFile(checkout)) ?? {};
  const { link, toolsDir } = checkout.place;
  const cwd = path.join(checkout.dir, dir);
  const originals = originalsOf(spec.repo, shells);
  const env = relocated(shells, { originals, checkout: checkout.dir, tracked });
  const compose = `quintet-${uniqueName(home, spec.id)}-${path.basename(link)}`;
  return {
    ...env,
    ...privateBuildFolders(shells, { checkout: checkout.dir, cwd, own: toolsDir }),
    ...(python && pythonVariables({ env, checkout }, python, layers, { dir, ownPython })),
    ...(mise && trusting(checkout.dir, env)),
    // Compose names a project after its folder, which is also the name of the user's.
    COMPOSE_PROJECT_NAME: compose.toLowerCase().replaceAll(/[^\w-]/g, '-'),
  };
}
