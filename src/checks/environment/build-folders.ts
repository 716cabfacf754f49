// A build folder that all projects share would hand one checkout's binaries to another, and to the user.
import path from 'node:path';
import { parse } from 'smol-toml';
import type { Environment } from '../../domain/environment.js';
import { ancestry, isInside, readText } from '../files.js';

/** Each holds what a tool has built or installed, under names that are the same in every checkout. */
const BUILD_FOLDERS = [
  'CARGO_TARGET_DIR',
  'CARGO_BUILD_TARGET_DIR',
  'CARGO_BUILD_BUILD_DIR',
  'CARGO_LLVM_COV_TARGET_DIR',
  'DUNE_BUILD_DIR',
  'MIX_BUILD_PATH',
  'MIX_BUILD_ROOT',
  'MYPY_CACHE_DIR',
  'SWIFTPM_BUILD_DIR',
  'TOX_WORK_DIR',
  'UV_PROJECT_ENVIRONMENT',
];

const CARGO_SETTINGS = { 'target-dir': 'CARGO_TARGET_DIR', 'build-dir': 'CARGO_BUILD_BUILD_DIR' };

function buildTable(file: string): Record<string, unknown> {
  try {
    return { ...(parse(readText(file) ?? '').build as object) };
  } catch {
    // Cargo will say what is wrong with it.
    return {};
  }
}

/** The folders that cargo's configuration files name, as the variables that would override them. */
function configuredForCargo(cwd: string, env: Environment): Environment {
  const home = env.CARGO_HOME || path.join(env.HOME ?? '/', '.cargo');
  const found: Environment = {};
  for (const dir of [...ancestry(cwd).map((each) => path.join(each, '.cargo')), home]) {
    const build = { ...buildTable(`${dir}/config.toml`), ...buildTable(`${dir}/config`) };
    for (const [key, name] of Object.entries(CARGO_SETTINGS)) {
      const value = build[key];
      if (typeof value !== 'string' || value.startsWith('{workspace-root}')) continue;
      found[name] ??= path.resolve(dir, '..', value.replace('{cargo-cache-home}', home));
    }
  }
  return found;
}

/** A folder below `own` for each build folder that lies outside the checkout. */
export function privateBuildFolders(
  env: Environment,
  { checkout, cwd, own }: { checkout: string; cwd: string; own: string },
): Environment {
  const given = { ...configuredForCargo(cwd, env), ...env };
  const shared = BUILD_FOLDERS.filter(
    (name) => given[name] && !isInside(checkout, path.resolve(cwd, given[name])),
  );
  return Object.fromEntries(shared.map((name) => [name, path.join(own, name.toLowerCase())]));
}
