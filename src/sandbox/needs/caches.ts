// Gives confined processes caches of their own. Tools run what they find in a cache, so the user's
// must stay unwritable.
import { existsSync, lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Environment } from '../../domain/environment.js';
import { makePrivateDir } from '../../store/files.js';
import { readSettings, userFolders } from './folders.js';

const VARIABLES = [
  'npm_config_cache',
  'npm_package_config_node_gyp_devdir',
  'YARN_GLOBAL_FOLDER',
  'COREPACK_HOME',
  'BUN_INSTALL_CACHE_DIR',
  'DENO_DIR',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'POETRY_CACHE_DIR',
  'PDM_CACHE_DIR',
  'GOCACHE',
  'GOMODCACHE',
  'GOLANGCI_LINT_CACHE',
  'STATICCHECK_CACHE',
  'CCACHE_DIR',
  'MISE_CACHE_DIR',
];
/** npm warns of the first three, so only a project of pnpm's gets these. */
const OF_PNPM = ['npm_config', 'pnpm_config']
  .flatMap((prefix) => ['store_dir', 'cache_dir', 'state_dir'].map((name) => `${prefix}_${name}`))
  .concat('PNPM_HOME');
const CARGO_SETTINGS = ['config', 'config.toml', 'credentials', 'credentials.toml', 'bin'];

/** Cargo has one folder for its cache and its settings. */
function linkCargoSettings(dir: string, env: Environment): void {
  for (const name of CARGO_SETTINGS) {
    const [users, link] = [path.join(userFolders(env).cargo, name), path.join(dir, name)];
    if (existsSync(users) && !lstatSync(link, { throwIfNoEntry: false })) symlinkSync(users, link);
  }
}

export function goSetting(name: string, env: Environment): string | undefined {
  const { home, config } = userFolders(env);
  const saved = [config, `${home}/Library/Application Support`].map((it) =>
    readSettings(it, 'go/env'),
  );
  return env[name] || new RegExp(`^${name}=(.+)$`, 'm').exec(saved.join('\n'))?.[1];
}

/** The user's downloads serve as a first proxy, so that no module is fetched twice. */
function goReadsThrough(env: Environment): Environment {
  const gopath =
    goSetting('GOPATH', env)?.split(path.delimiter)[0] ?? `${userFolders(env).home}/go`;
  const downloads = path.join(
    goSetting('GOMODCACHE', env) ?? `${gopath}/pkg/mod`,
    'cache/download',
  );
  const next = goSetting('GOPROXY', env) ?? 'https://proxy.golang.org,direct';
  return existsSync(downloads) ? { GOPROXY: `${pathToFileURL(downloads).href},${next}` } : {};
}

export interface CacheUse {
  pnpm: boolean;
  /** It may add a dependency, for which Go needs the newest versions and writes in GOPATH. */
  addsDependencies: boolean;
  /** Whether the configuration lets it write there, so that the user's own cache can serve. */
  isOpened: (dir: string) => boolean;
}

/** Makes caches in `dir`, which must not be writable itself. Returns them, and their variables. */
export function provideCaches(dir: string, env: Environment, use: CacheUse) {
  const [tools, cargo] = [path.join(dir, 'tools'), path.join(dir, 'cargo')];
  makePrivateDir(tools);
  mkdirSync(cargo, { recursive: true });
  linkCargoSettings(cargo, env);
  const names = [
    ...VARIABLES,
    ...(use.pnpm ? OF_PNPM : []),
    ...(use.addsDependencies ? ['GOPATH'] : []),
  ];
  const own = names.map((name): [string, string] => [
    name,
    path.join(tools, name.replace(/^p?npm_config_/, 'npm_').toLowerCase()),
  ]);
  const moved = [...own, ['CARGO_HOME', cargo] as const].filter(
    ([name]) => !(env[name] && use.isOpened(env[name])),
  );
  const variables: Environment = {
    ...Object.fromEntries(moved),
    // Go would make its modules' folders read-only, and so hard to remove.
    GOFLAGS: `${goSetting('GOFLAGS', env) ?? ''} -modcacherw`.trim(),
    ...(!use.addsDependencies && goReadsThrough(env)),
  };
  // Go's build cache knows a dependency by its path, and would compile each again in every checkout.
  const fixedPath = { folder: tools, variable: 'GOMODCACHE' };
  return { folders: [tools, cargo], variables, fixedPath };
}
