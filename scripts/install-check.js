// Installs the last commit as a user would, from a tarball and from a git URL, and uses each install.
// It needs the npm registry, so it is no test. Run as root, it does all that as another user.
//   npm run install-check -- [--only tarball|git] [FOLDER_WITH_NODE_AND_NPM...]
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import which from 'which';

const PROJECT = path.resolve(import.meta.dirname, '..');
const USER = process.getuid() === 0 ? { uid: 54_321, gid: 54_321 } : {};
/** How this machine reaches its registry. Nothing else of the caller's environment is passed on. */
const PASSED_ON = ['NODE_EXTRA_CA_CERTS', 'HTTPS_PROXY', 'npm_config_registry'];

const root = mkdtempSync(path.join(os.tmpdir(), 'quintet-install-'));
const at = (...parts) => path.join(root, ...parts);

/** Leaves a tarball, a git repository and, if this machine has one, the Temporal CLI in `root`. */
async function prepare() {
  const packed = await execa({
    cwd: PROJECT,
  })`npm pack --ignore-scripts --silent --pack-destination ${root}`;
  await execa`git clone --quiet --bare --no-hardlinks ${PROJECT} ${at('quintet.git')}`;
  mkdirSync(at('bin'));
  const temporal = which.sync('temporal', { nothrow: true });
  if (temporal) copyFileSync(temporal, at('bin/temporal'));
  if (USER.uid) await execa`chown -R ${USER.uid}:${USER.gid} ${root}`;
  return at(packed.stdout.split('\n').at(-1));
}

/** A shell of a new user, with only this Node and the system's programs. */
async function newUser(nodeFolder) {
  const HOME = (await execa(USER)`mktemp -d ${at('home-XXXXXX')}`).stdout;
  const bins = [`${HOME}/global/bin`, `${HOME}/node_modules/.bin`, nodeFolder, at('bin')];
  const env = {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
    HOME,
    PATH: [...bins, '/usr/bin', '/bin'].join(':'),
    NO_PROXY: '127.0.0.1',
    npm_config_cache: at('npm-cache'),
    npm_config_prefix: `${HOME}/global`,
  };
  const sh = execa({ ...USER, env, extendEnv: false, cwd: HOME, stdin: 'ignore' });
  await sh`git config --global user.name Newcomer`;
  await sh`git config --global user.email newcomer@example.com`;
  return { sh, HOME };
}

const megabytes = async (dir) => `${Number.parseInt((await execa`du -sm ${dir}`).stdout, 10)} MB`;

async function demoAndVerify(sh) {
  const demo = JSON.parse((await sh`quintet demo --json`).stdout);
  assert.equal(demo.state, 'done');
  const verified = await sh({ cwd: demo.repo })`quintet verify ${demo.branch} --json`;
  assert.equal(JSON.parse(verified.stdout).proof.grade, 'proved');
}

/** A user with no `claude` gets the pinned one. Its model, on loopback, refuses the key. */
async function reachModel(sh, HOME) {
  const asked = [];
  const model = createServer((request, response) => {
    asked.push(request.url);
    const error = { type: 'authentication_error', message: 'invalid x-api-key' };
    response.writeHead(401, { 'content-type': 'application/json', 'x-should-retry': 'false' });
    response.end(JSON.stringify({ type: 'error', error }));
  }).listen(0, '127.0.0.1');
  await once(model, 'listening');
  const env = {
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.address().port}`,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
  const repo = path.join(HOME, 'empty');
  await sh`git init --quiet ${repo}`;
  await sh`git -C ${repo} commit --quiet --allow-empty -m Start`;
  const variables = Object.entries(env).map((pair) => pair.join('='));
  const run = await sh({ cwd: repo, reject: false })`env ${variables} quintet run --quick Greet`;
  model.close().closeAllConnections();
  assert.ok(
    asked.some((url) => url.startsWith('/v1/messages')),
    run.stderr + run.stdout,
  );
}

async function check(nodeFolder, source, tarball) {
  const { sh, HOME } = await newUser(nodeFolder);
  if (source === 'git') {
    await sh`npm init --yes`;
    await sh`npm install --no-audit git+file://${at('quintet.git')}`;
  } else await sh`npm install --no-audit --global ${tarball}`;
  const size = await megabytes(path.join(HOME, source === 'git' ? 'node_modules' : 'global'));
  const found = [`Node ${(await sh`node --version`).stdout}`, source, size];
  try {
    await demoAndVerify(sh);
    found.push('demo and verify pass');
    if (source === 'tarball') {
      await reachModel(sh, HOME);
      const cache = process.platform === 'darwin' ? 'Library/Caches/quintet' : '.cache/quintet';
      found.push(`Claude Code starts, after ${await megabytes(path.join(HOME, cache))} more`);
    }
  } finally {
    await sh`quintet down`;
  }
  console.log(found.join(', '));
  rmSync(HOME, { recursive: true });
}

const { values, positionals } = parseArgs({
  options: { only: { type: 'string' } },
  allowPositionals: true,
});
console.log(`Working in ${root}, which stays if a step fails.`);
const tarball = await prepare();
for (const folder of positionals.length > 0 ? positionals : [path.dirname(process.execPath)]) {
  for (const source of values.only ? [values.only] : ['tarball', 'git']) {
    await check(path.resolve(folder), source, tarball);
  }
}
rmSync(root, { recursive: true });
