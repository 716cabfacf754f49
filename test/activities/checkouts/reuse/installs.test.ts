// Which installs can be reused, and what counts as their input.
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { inputsOf, installerOf } from '../../../../src/activities/checkouts/installs/inputs.js';
import type { Environment } from '../../../../src/domain/environment.js';
import { scratchDir, writeFiles } from '../../../support/scratch.js';

type Files = Record<string, string>;

const NPM = 'npm ci';
const PNPM = 'pnpm install --frozen-lockfile';
const YARN = 'yarn install --frozen-lockfile';
const UV = 'uv sync --frozen';

const json = JSON.stringify;
const programs = () =>
  writeFiles(
    scratchDir(),
    Object.fromEntries(['node', 'npm', 'pnpm', 'yarn', 'uv'].map((name) => [name, '#!'])),
  );
const PATH = programs();
const locking = (entry: object) => ({
  'package-lock.json': json({ packages: { 'node_modules/a': { integrity: 'x', ...entry } } }),
});
const scripts = (given: Files) => ({ 'package.json': json({ scripts: given }) });
const USUAL = {
  'package.json': '{}',
  ...locking({ resolved: 'https://example.com/a.tgz' }),
  'pnpm-lock.yaml': '',
  'yarn.lock': '# yarn lockfile v1',
  'uv.lock': '',
};

/** The checkout lies in the user's home, so `../` names a file of theirs. */
function factsOf(run: string, files: Files = {}, more: Environment = {}) {
  const home = scratchDir();
  const root = writeFiles(path.join(home, 'shop'), { ...USUAL, ...files });
  const tracked = Object.keys({ ...USUAL, ...files }).filter((file) => !file.startsWith('..'));
  const install = { run, root, dir: '.', env: { PATH, HOME: home, ...more } };
  return inputsOf(installerOf(run)!, install, tracked, more).facts;
}

test.each([
  'npm install',
  'npm ci && npm run build',
  'npm ci\nmake',
  'npm ci --prefix web',
  'pnpm install --no-lockfile',
  'yarn install --immutable',
  'uv sync',
  'go mod download',
  './setup.sh',
])('%j is simply run', (run) => {
  expect(installerOf(run)).toBeUndefined();
});

test.each<[string, string, Files, Environment?]>([
  [NPM, 'npm 7', { 'package-lock.json': '{"lockfileVersion":1}' }],
  [NPM, 'a does not come from a registry', locking({ resolved: 'file:a.tgz' })],
  [NPM, 'a does not come from a registry', locking({ resolved: 'git+ssh://example.com/a' })],
  [NPM, 'with a checksum', locking({ integrity: undefined })],
  [NPM, 'a has an install script', locking({ hasInstallScript: true })],
  [NPM, 'a has an install script', locking({ hasInstallScript: true, optional: true })],
  [NPM, 'a does not come from a registry', locking({ resolved: 'file:a.tgz', inBundle: true })],
  [`${NPM} --omit=dev`, 'install script', scripts({ postinstall: 'make' })],
  [`${NPM} --legacy-peer-deps`, 'install script', scripts({ postinstall: 'cd web && npm ci' })],
  [`${YARN} --production`, 'install script', scripts({ prepare: 'husky' })],
  [YARN, 'install script', scripts({ prepare: 'husky' }), { NODE_ENV: 'production' }],
  [YARN, 'install script', { ...scripts({ prepare: 'husky' }), '.yarnrc': '--production true' }],
  [PNPM, 'p/package.yaml may have', { 'p/package.yaml': 'scripts: { prepare: tsc }' }],
  [PNPM, 'other lockfiles', { '.npmrc': 'shared-workspace-lockfile=false' }],
  [NPM, 'install script', scripts({ preinstall: 'make' })],
  [NPM, 'install script', { 'package.json': `\uFEFF${json({ scripts: { install: 'make' } })}` }],
  [NPM, 'install script', { 'binding.gyp': '' }],
  [NPM, 'install script', { ...scripts({ prepare: 'make' }), '../.npmrc': 'ignore-scripts=true' }],
  [
    NPM,
    'p/package.json has',
    {
      'package.json': json({ workspaces: ['p'] }),
      'p/package.json': json({ scripts: { prepare: 'tsc' } }),
    },
  ],
  [NPM, 'further code', {}, { NODE_OPTIONS: '--require ./hook.js' }],
  [NPM, 'further code', { '.npmrc': 'node-options=--import=./hook.js' }],
  [NPM, 'not on PATH', {}, { PATH: '/nowhere' }],
  [PNPM, 'patches', { 'pnpm-lock.yaml': 'patchedDependencies:\n  a: b' }],
  [PNPM, 'registry', { 'pnpm-lock.yaml': '    resolution: {directory: a, type: directory}' }],
  [PNPM, 'registry', { 'pnpm-lock.yaml': '    resolution: {integrity: x, tarball: file:a.tgz}' }],
  [PNPM, 'pnpmfile', { '.pnpmfile.cjs': '' }],
  [PNPM, 'pnpmfile', { 'pnpm-workspace.yaml': 'pnpmfile: hooks.cjs' }],
  [YARN, 'registry', { 'yarn.lock': '# yarn lockfile v1\n"a@file:a":\n  version "1.0.0"' }],
  [YARN, 'own files', { '.yarnrc': 'yarn-path ./yarn.js' }],
  [UV, 'index', { 'uv.lock': 'source = { registry = "wheels" }' }],
  [UV, 'isolation', { 'pyproject.toml': 'no-build-isolation = true' }],
  [UV, 'UV_PROJECT_ENVIRONMENT', {}, { UV_PROJECT_ENVIRONMENT: 'env' }],
])('%s is not reused: %s, with %j', (run, why, files, env = {}) => {
  expect(() => factsOf(run, files, env)).toThrow(why);
});

test('a script that only another system runs is no hindrance', () => {
  const files = locking({ hasInstallScript: true, optional: true, os: ['win32'] });
  expect(() => factsOf(NPM, files)).not.toThrow();
});

test.each([
  [NPM, 'NPM_CONFIG_USERCONFIG', 'ci.conf', 'ci.conf'],
  [NPM, 'npm_config_globalconfig', '~/ci.conf', '../ci.conf'],
  [UV, 'UV_CONFIG_FILE', 'ci.conf', 'ci.conf'],
])('%s has the file in %s=%s as an input', (run, variable, name, file) => {
  const factsWith = (text: string) => factsOf(run, { [file]: text }, { [variable]: name });
  expect(factsWith('one')).not.toEqual(factsWith('another'));
});

test('an install whose input is a link is not reused', () => {
  const root = writeFiles(scratchDir(), USUAL);
  symlinkSync('elsewhere', path.join(root, '.npmrc'));
  const install = { run: NPM, root, dir: '.', env: { PATH, HOME: root } };
  expect(() => inputsOf(installerOf(NPM)!, install, [], {})).toThrow('.npmrc is a link');
});

test.each<[string, Files, Environment?]>([
  [NPM, { 'package.json': '{ }' }],
  [NPM, locking({ integrity: 'y' })],
  [NPM, { 'deep/package.json': '{}' }],
  [NPM, { '.npmrc': 'omit=dev' }],
  [NPM, { '../.npmrc': 'omit=dev' }],
  [NPM, {}, { NODE_ENV: 'production' }],
  [NPM, {}, { ANYTHING: 'else' }],
  [NPM, {}, { PATH: programs() }],
  [PNPM, { '../.config/pnpm/rc': 'node-linker=hoisted' }],
  [YARN, { '../.yarnrc': 'production true' }],
  [UV, { '.python-version': '3.12' }],
  [UV, { '../.config/uv/uv.toml': 'compile-bytecode = true' }],
])('%s has other inputs with %j', (run, files, env = {}) => {
  expect(factsOf(run, files, env)).not.toEqual(factsOf(run));
});

test.each([NPM, PNPM, YARN, UV])(
  '%s has the same in another checkout, from another terminal',
  (run) => {
    const terminal = { SHLVL: '2', TMUX_PANE: '%1', SSH_AUTH_SOCK: '/a', PATH: `/more:${PATH}` };
    expect(factsOf(run, { 'src/a.js': '' }, terminal)).toEqual(factsOf(run));
  },
);
