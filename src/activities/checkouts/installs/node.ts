// npm, pnpm and Yarn 1, when they install from a lockfile.
import { realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../../domain/environment.js';
import { parseJson } from '../../../domain/json.js';
import { findOnPath } from '../../../processes/programs.js';
import { userFolders } from '../../../sandbox/needs/folders.js';
import { readManifest, workspaceManifests } from '../../../checks/definitions/manifest.js';
import { isFile, readText } from '../../../checks/files.js';
import { fileNamed, type Install, type Installed, type Installer } from './installer.js';

const OF_A_PROJECT =
  /^((pre|post)?(install|prepare|dependencies)|prepublish|prepostinstall|postpostinstall|pnpm:devPreinstall)$/;
const OF_A_DEPENDENCY = /^(pre|post)?install$/;
/** These come last in an install, in this order, so running them afterwards does the same. */
const RUN_AFTERWARDS = ['postinstall', 'prepare'];
/** Their scripts only check a binary of their own, or print a notice. */
const SELF_CONTAINED = [
  '@swc/core',
  'core-js',
  'core-js-pure',
  'esbuild',
  'fsevents',
  'unrs-resolver',
];
const INSTALLED_MANIFEST = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)\/package\.json$/;
const LOADS_CODE = /(^|[\s='"])(-r|--(require|import|(experimental-)?loader))\b/m;

const HARMLESS_OPTIONS =
  '--(no-(audit|fund|progress)|(prefer-)?offline|non-interactive|silent|quiet)';
/** An install hands these on to its scripts, or skips a script for them. */
const OPTIONS_OF_SCRIPTS =
  '--(ignore-scripts|legacy-peer-deps|prod|production|(omit|include)=(dev|optional|peer))';
/** With these, an install may skip a script that `run` would not. */
const SETTINGS_OF_SCRIPTS = /ignore[-_]?scripts|^(NODE_ENV=|YARN_|(--(install\.)?)?)production/im;
const OPTIONS = `${HARMLESS_OPTIONS}|${OPTIONS_OF_SCRIPTS}`;
const withOptions = (command: string) => new RegExp(`^${command}( (${OPTIONS}))*$`);

const manifestIn = (dir: string) => path.join(dir, 'package.json');
const runsScripts = ({ run }: Install) => !run.includes('--ignore-scripts');
const readObject = (...parts: string[]) =>
  z
    .record(z.string(), z.unknown())
    .catch({})
    .parse(parseJson(readText(...parts) ?? ''));

/** npm builds a package that has a `binding.gyp`, though no script says so. */
function scriptsOf(root: string, file: string, kind: RegExp): string[] {
  const named = Object.keys(readManifest(root, file)?.scripts ?? {}).filter((it) => kind.test(it));
  return isFile(root, path.dirname(file), 'binding.gyp') ? [...named, 'install'] : named;
}

const ownScripts = (install: Install) =>
  runsScripts(install) ? scriptsOf(install.root, manifestIn(install.dir), OF_A_PROJECT) : [];

const mayReadAnyFile = (who: string) => `${who} has an install script, which may read any file`;

function whyNotScripts(install: Install, settings: string): string | undefined {
  const { run, root, dir, env } = install;
  const variables = Object.entries(env).map((entry) => entry.join('='));
  const configured = [settings, ...variables].join('\n');
  const forNode = configured.match(/^.*node[-_]?options.*$/gim) ?? [];
  if (forNode.some((line) => LOADS_CODE.test(line))) return "Node's options load further code";
  if (!runsScripts(install)) return undefined;
  const own = ownScripts(install);
  const isSwitched = SETTINGS_OF_SCRIPTS.test(configured) || RegExp(OPTIONS_OF_SCRIPTS).test(run);
  if (own.some((name) => isSwitched || !RUN_AFTERWARDS.includes(name))) {
    return mayReadAnyFile(manifestIn(dir));
  }
  const scripted = workspaceManifests(root, dir).find(
    (file) => file !== manifestIn(dir) && scriptsOf(root, file, OF_A_PROJECT).length > 0,
  );
  return scripted && mayReadAnyFile(scripted);
}

/** An install succeeds though an optional download has failed, and such a gap must not be kept. */
function missingBinary(root: string, files: string[]): string | undefined {
  const manifests = files.filter((file) => INSTALLED_MANIFEST.test(file));
  const all = manifests.map((file) => readManifest(root, file));
  const names = new Set(manifests.map((file) => INSTALLED_MANIFEST.exec(file)?.[1]));
  const machine = new RegExp(String.raw`\b${process.platform}-${process.arch}\b`);
  return (
    all
      .map((each) => Object.keys(each?.optionalDependencies ?? {}).filter((it) => machine.test(it)))
      // There may be one for each C library.
      .find((builds) => builds.length > 0 && !builds.some((name) => names.has(name)))?.[0]
  );
}

function whyNotAfterAll(install: Install, { files, leadsTo, inputs }: Installed) {
  const { root } = install;
  for (const folder of leadsTo) {
    const file = manifestIn(folder);
    if (!inputs.includes(file)) return `it links to ${folder}, which is no package of the project`;
    const { bin, directories } = readObject(root, file);
    // A command is linked only if its file is there.
    if (bin || (directories && 'bin' in Object(directories))) return `${file} has commands to link`;
    if (runsScripts(install) && scriptsOf(root, file, OF_A_PROJECT).length > 0) {
      return mayReadAnyFile(file);
    }
  }
  for (const file of runsScripts(install) ? files : []) {
    const name = INSTALLED_MANIFEST.exec(file)?.[1];
    if (!name || SELF_CONTAINED.includes(name)) continue;
    if (scriptsOf(root, file, OF_A_DEPENDENCY).length > 0) return mayReadAnyFile(name);
  }
  const missing = missingBinary(root, files);
  return missing && `its first install left out ${missing}`;
}

function withoutProject(install: Install): string {
  if (ownScripts(install).length === 0) return install.run;
  const file = path.join(install.root, manifestIn(install.dir));
  const manifest = readObject(file);
  writeFileSync(file, JSON.stringify({ ...manifest, scripts: undefined }));
  return install.run;
}

/** The real file of a program on `PATH`, and the package that holds it. */
function programFiles(name: string, env: Environment) {
  const found = findOnPath(name, env);
  const file = found ? realpathSync(found) : '/';
  return { file, home: path.resolve(file, '../..') };
}

function userSettings(tool: string, install: Install): string[] {
  const { env } = install;
  const { home, config, npmrc } = userFolders(env);
  const prefixes = [env.npm_config_prefix, env.NPM_CONFIG_PREFIX, env.PREFIX];
  const ofUser = /^\s*prefix\s*=\s*(\/.*?)\s*$/m.exec(readText(npmrc) ?? '')?.[1];
  const named = Object.entries(env).filter(([name]) =>
    /^p?npm_config_(user|global)config$/i.test(name),
  );
  const own = programFiles(tool, env).home;
  return [
    npmrc,
    ...named.map(([, file]) => fileNamed(install, file)),
    ...[...prefixes, ofUser, programFiles('node', env).home].flatMap((prefix) =>
      prefix ? [`${prefix}/etc/npmrc`, `${prefix}/etc/yarnrc`] : [],
    ),
    ...[`${config}/pnpm`, `${home}/Library/Preferences/pnpm`].flatMap((dir) => [
      `${dir}/rc`,
      `${dir}/config.yaml`,
    ]),
    `${home}/.yarnrc`,
    '/etc/npmrc',
    `${own}/npmrc`,
    // It has the tool's version.
    manifestIn(own),
  ];
}

/** A version manager's shim, or Corepack, picks the program anew each time, and may have to fetch it. */
function questions(tool: string, { root, dir, env }: Install): string[] {
  const node = programFiles('node', env).file;
  const isNode = path.basename(node) === 'node' && isFile(node, '../../include/node/node.h');
  const { packageManager, devEngines } = readObject(root, manifestIn(dir));
  const isPinned = tool !== 'npm' && Boolean(packageManager ?? devEngines);
  const isTool = readObject(manifestIn(programFiles(tool, env).home)).name === tool && !isPinned;
  return [...(isNode ? [] : ['node --version']), ...(isTool ? [] : [`${tool} --version`])];
}

function installer(tool: string, command: string, whyNotLocked: Installer['whyNot']): Installer {
  return {
    command: withOptions(command),
    programs: ['node', tool],
    folder: 'node_modules',
    settings: [
      'package.json',
      'package-lock.json',
      'npm-shrinkwrap.json',
      '.npmrc',
      'binding.gyp',
      'pnpm-lock.yaml',
      'pnpm-workspace.yaml',
      'yarn.lock',
      '.yarnrc',
      '.yarnclean',
    ],
    userSettings: (install) => userSettings(tool, install),
    inputs: ({ root, dir }) => workspaceManifests(root, dir),
    questions: (install) => questions(tool, install),
    whyNot: (install, settings, inputs) =>
      whyNotLocked(install, settings, inputs) ?? whyNotScripts(install, settings),
    whyNotAfterAll,
    withoutProject,
    forProject: (install) =>
      RUN_AFTERWARDS.filter((name) => ownScripts(install).includes(name)).map(
        (name) => `${tool} run ${name}`,
      ),
  };
}

const lockSchema = z.object({
  packages: z.record(
    z.string(),
    z.object({
      resolved: z.string().optional(),
      integrity: z.string().optional(),
      link: z.boolean().optional(),
      inBundle: z.boolean().optional(),
      os: z.array(z.string()).optional(),
      hasInstallScript: z.boolean().optional(),
    }),
  ),
});

function whyNotNpm(install: Install): string | undefined {
  const { root, dir } = install;
  const text =
    readText(root, dir, 'npm-shrinkwrap.json') ?? readText(root, dir, 'package-lock.json');
  const lock = lockSchema.safeParse(parseJson(text ?? '')).data;
  if (!lock) return 'there is no lockfile of npm 7 or later';
  for (const [place, entry] of Object.entries(lock.packages)) {
    const name = INSTALLED_MANIFEST.exec(manifestIn(place))?.[1];
    // What the project itself bundles is marked too, but has a source of its own.
    if (!name || entry.link || (entry.inBundle && !entry.resolved)) continue;
    if (!entry.integrity || !/^https?:/.test(entry.resolved ?? 'https:')) {
      return `${name} does not come from a registry, with a checksum`;
    }
    const isForOthers = entry.os?.every((os) => os !== process.platform && !os.startsWith('!'));
    const builds = runsScripts(install) && entry.hasInstallScript && !isForOthers;
    if (builds && !SELF_CONTAINED.includes(name)) return mayReadAnyFile(name);
  }
  return undefined;
}

function whyNotPnpm({ root, dir, env }: Install, settings: string, inputs: string[]) {
  const unread = inputs.find((file) => /(^|\/)package\.(yaml|json5)$/.test(file));
  if (unread) return `${unread} may have an install script`;
  const configured = [settings, ...Object.keys(env)].join();
  if (/(workspace|branch)[-_]?lockfile|lockfile[-_]?dir/i.test(configured)) {
    return 'it may read other lockfiles';
  }
  const lock = readText(root, dir, 'pnpm-lock.yaml');
  if (lock === undefined) return 'there is no lockfile in its folder';
  const resolutions = lock.match(/^ *resolution:.*$/gm) ?? [];
  if (resolutions.some((line) => !line.includes('integrity:') || line.includes('file:'))) {
    return 'a package does not come from a registry, with a checksum';
  }
  if (/^patchedDependencies:/m.test(lock)) return 'it applies patches';
  const hasHooks =
    ['.pnpmfile.cjs', '.pnpmfile.mjs'].some((name) => isFile(root, dir, name)) ||
    /pnpmfile|configDependencies/i.test(configured);
  return hasHooks ? 'it loads a pnpmfile, which may read any file' : undefined;
}

function whyNotYarn({ root, dir }: Install, settings: string): string | undefined {
  const lock = readText(root, dir, 'yarn.lock') ?? '';
  if (!lock.includes('yarn lockfile v1')) return 'there is no lockfile of Yarn 1';
  const count = (pattern: RegExp) => lock.match(pattern)?.length ?? 0;
  const packages = count(/^ {2}version /gm);
  if (count(/^ {2}resolved "https?:/gm) < packages || count(/^ {2}integrity /gm) < packages) {
    return 'a package does not come from a registry, with a checksum';
  }
  return /yarn-path|offline-mirror/.test(settings) ? "it uses the project's own files" : undefined;
}

export const NODE_INSTALLERS = [
  installer('npm', 'npm ci', whyNotNpm),
  installer('pnpm', 'pnpm (install|i) --frozen-lockfile', whyNotPnpm),
  installer('yarn', 'yarn install --frozen-lockfile', whyNotYarn),
];
