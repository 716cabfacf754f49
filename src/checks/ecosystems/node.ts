import path from 'node:path';
import { type Manifest, readManifest, workspaceManifests } from '../definitions/manifest.js';
import { mayRunTests, workingCommands } from '../definitions/programs.js';
import { trace } from '../definitions/trace.js';
import { ancestry, isFile, readText } from '../files.js';
import { namedAs, detectedAs } from './names.js';
import { type CheckKind, type Project, unreadable } from './project.js';
import { isReadOnly, withoutWatching } from './read-only.js';

interface Manager {
  tool: string;
  lockfiles: string[];
  frozen: string;
  unlocked: string;
  /** Runs a script in each workspace that has it. */
  everywhere?: (script: string) => string;
}

const NPM: Manager = {
  tool: 'npm',
  lockfiles: ['package-lock.json', 'npm-shrinkwrap.json'],
  frozen: 'npm ci --no-audit --no-fund',
  unlocked: 'npm install --no-package-lock --no-audit --no-fund',
  everywhere: (script) => `npm run ${script} --workspaces --if-present`,
};
const PNPM: Manager = {
  tool: 'pnpm',
  lockfiles: ['pnpm-lock.yaml'],
  frozen: 'pnpm install --frozen-lockfile',
  unlocked: 'pnpm install --no-lockfile',
  everywhere: (script) => `pnpm -r --no-bail run ${script}`,
};
const YARN: Manager = {
  tool: 'yarn',
  lockfiles: ['yarn.lock'],
  frozen: 'yarn install --frozen-lockfile --non-interactive',
  unlocked: 'yarn install --no-lockfile --non-interactive',
};
const BERRY: Manager = {
  ...YARN,
  frozen: 'yarn install --immutable',
  // It runs no script without a lockfile, so here one has to be written.
  unlocked: 'yarn install --no-immutable',
  // With one job, its default on two cores, it stops at the first failure.
  everywhere: (script) => `yarn workspaces foreach --all --parallel --jobs 4 run ${script}`,
};
const BUN: Manager = {
  tool: 'bun',
  lockfiles: ['bun.lock', 'bun.lockb'],
  frozen: 'bun install --frozen-lockfile',
  unlocked: 'bun install --no-save',
  everywhere: (script) => `bun run --filter '*' ${script}`,
};
const MANAGERS = [PNPM, BUN, YARN, NPM];

const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|prepublish)$/;
const PLACEHOLDER = /^echo .*no test specified[^&]*(&& exit \d)?$/i;

function managerOf(folder: string, { packageManager }: Manifest): Manager {
  const manager =
    MANAGERS.find(({ tool }) => packageManager.startsWith(`${tool}@`)) ??
    MANAGERS.find(({ lockfiles }) => lockfiles.some((file) => isFile(folder, file))) ??
    (isFile(folder, 'pnpm-workspace.yaml') ? PNPM : isFile(folder, '.yarnrc.yml') ? YARN : NPM);
  if (manager !== YARN || packageManager.startsWith('yarn@1.')) return manager;
  const berry =
    packageManager.startsWith('yarn@') ||
    isFile(folder, '.yarnrc.yml') ||
    /^__metadata:/m.test(readText(folder, 'yarn.lock') ?? '');
  return berry ? BERRY : YARN;
}

function hasWorkToInstall(manifest: Manifest): boolean {
  const { dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
  const all = { ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies };
  return (
    Object.keys(all).length > 0 ||
    Object.keys(manifest.scripts).some((name) => INSTALL_SCRIPT.test(name))
  );
}

const scriptsOf = (manifest?: Manifest) =>
  Object.entries(manifest?.scripts ?? {}).flatMap(([name, text]) =>
    text && !PLACEHOLDER.test(text) ? name : [],
  );

function checksOf(
  root: string,
  dir: string,
  manifest: Manifest,
  manager: Manager,
): Pick<Project, 'checks' | 'passedOver'> {
  const own = scriptsOf(manifest);
  const members = workspaceManifests(root, dir).map((file) => scriptsOf(readManifest(root, file)));
  const run = (script: string) => `${manager.tool} run ${script}`;
  const traced = (command: string) => trace(root, dir, command);
  const reads = (command: string) => isReadOnly(traced(command).commands);
  const tests = (command: string) => mayRunTests(traced(command));

  const inWorkspaces = (script: string) => {
    if (manager.everywhere) return manager.everywhere(script);
    return members.every((names) => names.includes(script)) ? `yarn workspaces run ${script}` : [];
  };
  const named = (kind: CheckKind) => [
    ...namedAs(kind, own).map(run),
    ...namedAs(kind, [...new Set(members.flat())]).flatMap(inWorkspaces),
  ];
  const runOnce = (script: string) => {
    const how = withoutWatching(manifest.scripts[script] ?? '');
    const hooks = [`pre${script}`, `post${script}`].filter((hook) => own.includes(hook));
    if (!how || !hooks.map(run).every(reads)) return [];
    if ('command' in how) return hooks.length > 0 ? [] : how.command;
    return `${run(script)} ${manager === NPM ? '-- ' : ''}${how.args}`;
  };

  const watching = [
    ...namedAs('test', own),
    ...own.filter((name) => /^test[:-]watch$/.test(name)),
  ].filter((script) => !reads(run(script)));
  const readOnly = named('test').filter(reads);
  const test = readOnly.find(tests) ?? watching.flatMap(runOnce)[0];
  const checks: Project['checks'] = { test: test ?? readOnly[0] };

  const addsSomething = (command: string) => {
    const done = Object.values(checks).flatMap((other) =>
      other ? workingCommands(traced(other)) : [],
    );
    return workingCommands(traced(command)).some((line) => !done.includes(line));
  };
  for (const kind of ['lint', 'typecheck', 'format'] as const) {
    const seen = detectedAs(kind, own, (script) => traced(run(script))).map(run);
    checks[kind] = [
      ...named(kind).filter((command) => kind !== 'format' || addsSomething(command)),
      ...seen.filter(addsSomething),
    ].find(reads);
  }
  const passedOver = test ? undefined : [...named('test'), ...watching.map(run)].find(tests);
  return { checks, passedOver };
}

function setupOf(root: string, dir: string, manifest: Manifest, manager: Manager) {
  const locked = manager.lockfiles.some((lockfile) => isFile(root, dir, lockfile));
  const installs =
    manager === BERRY || workspaceManifests(root, dir).length > 0 || hasWorkToInstall(manifest);
  return installs ? (locked ? manager.frozen : manager.unlocked) : undefined;
}

export function nodeProject(root: string, dir: string): Project | undefined {
  const file = path.join(dir, 'package.json');
  if (!isFile(root, file)) return undefined;
  const manifest = readManifest(root, file);
  if (!manifest) throw unreadable(file, 'JSON');
  const setupDir =
    ancestry(dir)
      .slice(1)
      .find((up) => workspaceManifests(root, up).includes(file)) ?? dir;
  const top = readManifest(root, path.join(setupDir, 'package.json')) ?? manifest;
  const manager = managerOf(path.join(root, setupDir), top);
  return {
    tool: manager.tool,
    setup: setupOf(root, setupDir, top, manager),
    setupDir,
    ...checksOf(root, dir, manifest, manager),
    runBy: /\b(npm|npx|pnpm|yarn|bunx?|jest|vitest|mocha|eslint|tsc|prettier|node --test)\b/,
  };
}
