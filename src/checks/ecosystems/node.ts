import path from 'node:path';
import { type Manifest, readManifest, workspaceManifests } from '../definitions/manifest.js';
import { trace } from '../definitions/trace.js';
import { isFile, readText } from '../files.js';
import { CHECK_KINDS, type CheckKind, type Project, unreadable } from './project.js';
import { isReadOnly } from './read-only.js';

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

/** The first that exists and only reads is the check. */
const SCRIPTS: Record<CheckKind, string[]> = {
  test: ['test', 'test:ci', 'test:run', 'test:unit'],
  lint: ['lint', 'lint:check', 'lint:ci', 'check:lint'],
  typecheck: [
    'typecheck',
    'type-check',
    'check-types',
    'check:types',
    'types:check',
    'test:types',
    'tsc',
  ],
};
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

export function nodeProject(root: string, dir: string): Project | undefined {
  const file = path.join(dir, 'package.json');
  if (!isFile(root, file)) return undefined;
  const manifest = readManifest(root, file);
  if (!manifest) throw unreadable(file, 'JSON');
  const manager = managerOf(path.join(root, dir), manifest);
  const workspaces = workspaceManifests(root, dir).map((other) => readManifest(root, other));

  const has = (script: string) => (one?: Manifest) =>
    Boolean(one?.scripts[script]) && !PLACEHOLDER.test(one?.scripts[script] ?? '');
  const inWorkspaces = (script: string) => {
    if (!workspaces.some(has(script))) return [];
    if (manager.everywhere) return manager.everywhere(script);
    return workspaces.every(has(script)) ? `yarn workspaces run ${script}` : [];
  };
  const checkFor = (kind: CheckKind) =>
    [
      ...SCRIPTS[kind].filter((s) => has(s)(manifest)).map((s) => `${manager.tool} run ${s}`),
      ...SCRIPTS[kind].flatMap(inWorkspaces),
      // As often as not, a script of this name writes declarations.
      ...(kind === 'typecheck' && /^[^&;|]*--noEmit\b[^&;|]*$/.test(manifest.scripts.types ?? '')
        ? [`${manager.tool} run types`]
        : []),
    ].find((command) => isReadOnly(trace(root, dir, command).commands));

  const locked = manager.lockfiles.some((lockfile) => isFile(root, dir, lockfile));
  const installs = manager === BERRY || workspaces.length > 0 || hasWorkToInstall(manifest);
  return {
    tool: manager.tool,
    setup: installs ? (locked ? manager.frozen : manager.unlocked) : undefined,
    checks: Object.fromEntries(CHECK_KINDS.map((kind) => [kind, checkFor(kind)])),
    runBy: /\b(npm|npx|pnpm|yarn|bunx?|jest|vitest|mocha|eslint|tsc|node --test)\b/,
  };
}
