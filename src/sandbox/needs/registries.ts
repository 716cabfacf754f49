// The package registries of a project: the usual ones of its languages, and the user's mirrors.
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { goSetting } from './caches.js';
import { readSettings, userFolders } from './folders.js';

interface Ecosystem {
  /** A file by which a project is known to use it. */
  marker: RegExp;
  hosts: string[];
  /** The same for a project whose checks download by themselves. */
  checksDownload?: RegExp;
  /** Texts in which the user may have named other registries. */
  settings?: (env: Environment, root: string) => (string | undefined)[];
}

const linesWith = (pattern: RegExp, ...texts: string[]) =>
  texts.flatMap((text) => text.split('\n').filter((line) => pattern.test(line)));

const valuesOf = (pattern: RegExp, env: Environment) =>
  Object.entries(env).flatMap(([name, value]) => (pattern.test(name) ? value : []));

const ECOSYSTEMS: Ecosystem[] = [
  {
    marker: /^package\.json$/,
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
    settings: (env, root) => [
      ...valuesOf(/^(p?npm_config_|yarn_|corepack_).*registry/i, env),
      ...linesWith(
        /^[^#;]*registry(server)?"?\s*[=: ]/i,
        readSettings(userFolders(env).npmrc),
        ...['.npmrc', '.yarnrc', '.yarnrc.yml'].map((name) => readSettings(root, name)),
        readSettings(userFolders(env).home, '.yarnrc.yml'),
      ),
    ],
  },
  {
    marker: /^(pyproject\.toml|setup\.py|requirements.*\.txt|Pipfile)$/,
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    checksDownload: /^(uv\.lock|tox\.ini|noxfile\.py)$/,
    settings: (env, root) => [
      ...valuesOf(/^(PIP|UV)_.*INDEX(_URL)?$/, env),
      ...linesWith(
        /^\s*((extra-)?index-)?url\s*=/,
        readSettings('/etc/pip.conf'),
        readSettings(userFolders(env).home, '.pip/pip.conf'),
        ...['pip/pip.conf', 'uv/uv.toml'].map((it) => readSettings(userFolders(env).config, it)),
        readSettings(root, 'uv.toml'),
      ),
    ],
  },
  {
    marker: /^go\.mod$/,
    hosts: ['proxy.golang.org', 'sum.golang.org'],
    checksDownload: /^go\.mod$/,
    settings: (env) => [goSetting('GOPROXY', env)],
  },
  {
    marker: /^Cargo\.toml$/,
    hosts: ['index.crates.io', 'static.crates.io'],
    checksDownload: /^Cargo\.toml$/,
    settings: (env, root) =>
      linesWith(
        /^\s*(registry|index)\s*=/,
        readSettings(userFolders(env).cargo, 'config.toml'),
        readSettings(root, '.cargo/config.toml'),
      ),
  },
  { marker: /^Gemfile$/, hosts: ['rubygems.org', 'index.rubygems.org'] },
];

/** Each as `host`, or as `host:port` when its URL has one. */
export function hostsIn(text: string): string[] {
  const urls = text.match(/https?:\/\/[^\s"',|\\]+/g) ?? [];
  return urls.filter((url) => URL.canParse(url)).map((url) => new URL(url).host);
}

const OF_PNPM = /^pnpm-(lock|workspace)\.yaml$/;

/** The names of those files that show which registries a project uses. */
export function manifestsAmong(files: string[]): string[] {
  const patterns = [
    OF_PNPM,
    ...ECOSYSTEMS.flatMap((it) => [it.marker, it.checksDownload ?? it.marker]),
  ];
  const names = new Set(files.map((file) => path.basename(file)));
  return [...names].filter((name) => patterns.some((pattern) => pattern.test(name)));
}

export interface Registries {
  all: string[];
  forChecks: string[];
  pnpm: boolean;
}

/** `names` are the base's manifests, and `root` is the user's checkout. So no agent can add a registry. */
export function registriesOf(names: string[], root: string, env: Environment): Registries {
  const hostsOf = (wanted: (ecosystem: Ecosystem) => RegExp | undefined) => [
    ...new Set(
      ECOSYSTEMS.filter((each) => names.some((name) => wanted(each)?.test(name))).flatMap(
        ({ hosts, settings }) => [...hosts, ...hostsIn(settings?.(env, root).join('\n') ?? '')],
      ),
    ),
  ];
  return {
    all: hostsOf(({ marker }) => marker),
    forChecks: hostsOf(({ checksDownload }) => checksDownload),
    pnpm: names.some((name) => OF_PNPM.test(name)),
  };
}
