// Real package managers, confined, against registries on the loopback.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { once } from 'node:events';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Locks } from '../../../../src/activities/host/locks.js';
import { isLeftover } from '../../../../src/store/removal.js';
import { describeWith, describeWithLatest } from '../../../checks/support.js';
import { logOf } from '../../../sandbox/support.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../../../support/scratch.js';
import { standing, World } from '../../../support/world.js';
import { BINARY, json, npmRegistry, Site } from './support.js';

const registry = await npmRegistry();
const LOCK = 'npm install --package-lock-only --ignore-scripts';
const STORING = 'npm ci (to be reused)';
const GREETING = 'node_modules/greet/index.js';

const manifest = (rest = {}) => json({ name: 'shop', dependencies: { greet: '1.0.0' }, ...rest });
const npmSite = (rest = {}, files = {}) =>
  new Site('npm ci', { 'package.json': manifest(rest), ...files }, registry).commitAfter(LOCK);

describe('npm', () => {
  test('installs once for all checkouts of all runs, and none shares a file with another', async () => {
    const site = await npmSite();
    const first = site.newRun();
    const [work, verify] = await Promise.all([first.work(), first.verify()]);
    expect(first.ran()).toEqual([STORING]);
    expect(statSync(path.join(work.dir, GREETING)).nlink).toBe(1);
    for (const each of [work, verify]) {
      await each.sh(`echo spoilt >>${GREETING}; touch node_modules/more`);
    }
    expect(verify.read(GREETING)).toContain('spoilt');
    const [entry = ''] = site.entries;
    utimesSync(entry, 0, 0);

    const second = site.newRun({ env: { TERM_SESSION_ID: 'another' } });
    const later = await second.verify(await site.candidate({ 'a.js': '' }));
    expect([second.ran(), second.said()]).toEqual([[], expect.stringMatching(/^Reused `npm ci`/)]);
    expect(later.read(GREETING)).toBe("module.exports = 'hello';");
    expect(existsSync(path.join(later.dir, 'node_modules/more'))).toBe(false);
    expect((await later.sh('npm ls && node_modules/.bin/greet')).output).toContain(
      `${later.dir}/node_modules/greet/cli.js`,
    );
    expect(statSync(entry).mtimeMs).toBeGreaterThan(0);
  });

  test('no confined process can write the store, or the caches that it is filled from', async () => {
    const site = await npmSite();
    const verify = await site.newRun().verify();
    const caches = execFileSync('find', [site.home.path('caches'), '-name', 'quintet-clean-setup']);
    for (const dir of [site.entries[0], `${String(caches).trim()}/tools`]) {
      expect(existsSync(dir!)).toBe(true);
      for (const kind of ['checks', 'setup'] as const) {
        await verify.sh(`mkdir -p '${dir}'; touch '${dir}/mine'`, kind);
        expect(existsSync(`${dir}/mine`)).toBe(false);
      }
    }
  });

  test("a candidate's own dependencies are installed, and stored only once they are the person's", async () => {
    const site = await npmSite();
    const files = { 'package.json': manifest({ dependencies: { other: '1.0.0' } }) };
    const run = site.newRun();
    const verify = await run.verify(await site.candidate(files, LOCK));
    expect([run.ran(), site.entries]).toEqual([['npm ci'], []]);
    expect(verify.read('node_modules/other/index.js')).toBe('');

    await site.commitAfter(LOCK, files);
    await site.newRun().verify();
    expect(site.entries).toHaveLength(1);
  });

  test("the project's own scripts run in every checkout, on its files", async () => {
    const scripts = {
      postinstall: 'cp source.txt node_modules/built',
      prepare: 'cp node_modules/built out',
    };
    const site = await npmSite({ scripts }, { 'source.txt': 'base' });
    const run = site.newRun();
    expect((await run.verify()).read('out')).toBe('base');
    const verify = await run.verify(await site.candidate({ 'source.txt': 'changed' }));
    expect([verify.read('node_modules/built'), verify.read('out')]).toEqual(['changed', 'changed']);
    const own = ['npm run postinstall', 'npm run prepare'];
    expect(run.ran()).toEqual([STORING, ...own, ...own]);
    const isTidy = () => !readdirSync(site.home.path('caches')).some(isLeftover);
    await until("the first tree's packages are deleted", isTidy);
  });

  test("a dependency's script is run each time, also when the lockfile hides it", async () => {
    const site = await npmSite({ dependencies: { generator: '1.0.0' } }, { 'source.txt': 'base' });
    const run = site.newRun();
    const verify = await run.verify(await site.candidate({ 'source.txt': 'changed' }));
    expect(verify.read('node_modules/generator/generated.txt')).toBe('changed');
    expect(run.ran()).toEqual(['npm ci']);

    await site.commitAfter('sed -i.old s/hasInstallScript/other/ package-lock.json');
    const [hidden, next] = [site.newRun(), site.newRun()];
    await hidden.verify();
    await next.verify();
    expect([hidden.ran(), next.ran()]).toEqual([[STORING, 'npm ci'], ['npm ci']]);
    expect(next.said()).toContain('generator has an install script');
  });

  test('an install that lost an optional download is not kept, and a whole one is', async () => {
    let isDown = false;
    const env = await npmRegistry((asked) => isDown && asked.endsWith(`${BINARY}-1.0.0.tgz`));
    const files = { 'package.json': manifest({ dependencies: { native: '1.0.0' } }) };
    const site = new Site('npm ci', files, { ...env, npm_config_fetch_retries: '0' });
    await site.commitAfter(LOCK);
    isDown = true;
    await site.newRun().verify();
    isDown = false;
    const run = site.newRun();
    expect((await run.verify()).read(`node_modules/${BINARY}/index.js`)).toBe('binary');
    expect(run.said()).toContain(`left out ${BINARY}`);

    rmSync(site.home.setups, { recursive: true });
    const next = site.newRun();
    await next.verify();
    expect(next.ran()).toEqual([STORING]);
  });

  test("a workspace is the checkout's own, unless it has a command to link", async () => {
    const lib = (rest = {}) => ({
      'lib/package.json': json({ name: 'lib', version: '1.0.0', ...rest }),
    });
    const site = await npmSite({ workspaces: ['lib'] }, { ...lib(), 'lib/index.js': 'base' });
    const run = site.newRun();
    const verify = await run.verify(await site.candidate({ 'lib/index.js': 'changed' }));
    expect([run.ran(), verify.read('node_modules/lib/index.js')]).toEqual([[STORING], 'changed']);

    await site.commitAfter(LOCK, lib({ bin: 'cli.js' }));
    const next = site.newRun();
    const later = await next.verify(await site.candidate({ 'lib/cli.js': '#!/bin/sh\n' }));
    expect(later.read('node_modules/.bin/lib')).toBe('#!/bin/sh\n');
    expect(next.said()).toContain('lib/package.json has commands to link');
  });

  test("the user's settings, and the version that a shim picks, are inputs", async () => {
    const site = await npmSite({ devDependencies: { other: '1.0.0' } });
    const version = path.join(site.env.HOME!, 'version');
    const npm = execFileSync('sh', ['-c', 'command -v npm'], { env: site.env }).toString().trim();
    const shims = writeFiles(scratchDir(), {
      npm: `#!/bin/sh\n[ $1 != --version ] || exec cat '${version}'\nexec '${npm}' "$@"`,
    });
    async function isInstalledAnew() {
      const run = site.newRun({ env: { PATH: `${shims}:${site.env.PATH}` } });
      const { dir } = await run.verify();
      return [run.ran().includes(STORING), existsSync(`${dir}/node_modules/other`)];
    }
    writeFileSync(version, '1');
    expect(await isInstalledAnew()).toEqual([true, true]);
    expect(await isInstalledAnew()).toEqual([false, true]);
    writeFileSync(version, '2');
    expect(await isInstalledAnew()).toEqual([true, true]);
    writeFiles(site.env.HOME!, { '.npmrc': 'omit=dev' });
    expect(await isInstalledAnew()).toEqual([true, false]);
  });

  test('two workers at once leave one whole entry, and one that is damaged is made again', async () => {
    const site = await npmSite();
    const one = site.newRun();
    site.locks = new Locks();
    await Promise.all([one.verify(), site.newRun().verify()]);
    expect(site.entries).toHaveLength(1);

    writeFileSync(path.join(site.entries[0]!, '1'), '');
    const run = site.newRun();
    const verify = await run.verify();
    expect([run.ran(), verify.read(GREETING)]).toEqual([[STORING], "module.exports = 'hello';"]);
  });

  test('whole runs, `verify` and landing share one install, unless that is turned off', async () => {
    const { repo } = await npmSite();
    const world = World.shared(registry);
    const config = { checks: [{ name: 'test', run: 'node_modules/.bin/greet' }] };
    const installsOf = async (id: string) =>
      (await logOf(world, id)).match(/added 1 package/g) ?? [];
    const first = await world.run({ repo, config });
    const second = await world.run({ repo, config });
    expect([standing(first.status), second.status.result!.verified]).toEqual(['done', true]);
    expect(await logOf(world, second.id)).toMatch(
      /Reused `npm ci.*` in the work[^]*Reused .* in the verify/,
    );

    const { config: file } = world.arrange({ repo, config });
    const judged = await world.cli(['verify', first.status.branch, '--config', file, '--json'], {
      cwd: repo,
    });
    const { id } = JSON.parse(String(judged.stdout));
    expect(await logOf(world, id)).toContain('Reused `npm ci');
    execFileSync('git', ['commit', '--allow-empty', '-m', 'Later'], {
      cwd: repo,
      env: scratchEnv(),
    });
    expect((await world.cli(['land', second.id, '--accept-doubts'])).exitCode).toBe(0);
    expect((await logOf(world, second.id)).match(/Reused/g)!.length).toBeGreaterThan(2);
    expect(
      [await installsOf(first.id), await installsOf(second.id), await installsOf(id)].flat(),
    ).toHaveLength(1);

    const script = { implementer: [{ sh: 'touch more.txt' }] };
    const off = await world.run({ repo, script, config: { ...config, reuseSetup: false } });
    expect(await logOf(world, off.id)).not.toContain('Reused');
    expect((await installsOf(off.id)).length).toBeGreaterThan(1);
  });
});

function testPnpm(PATH: string): void {
  test("pnpm's links, shims and store are those of the new checkout", async () => {
    const files = { 'package.json': manifest() };
    const site = new Site('pnpm install --frozen-lockfile', files, { ...registry, PATH });
    await site.commitAfter('pnpm install --lockfile-only');
    await site.newRun().verify();
    const run = site.newRun();
    const work = await run.work();
    expect(run.said()).toMatch(/^Reused/);
    expect(run.ran().join()).not.toContain('install');

    expect((await work.sh('pnpm exec greet')).output).toContain(
      `${work.dir}/node_modules/.pnpm/greet`,
    );
    expect((await work.sh('grep -rl quintet-clean-setup node_modules')).output).toBe('');
    expect(await work.sh('pnpm add other', 'setup')).toMatchObject({ exitCode: 0 });
  });
}

testPnpm(`${path.resolve('node_modules/.bin')}:${scratchEnv().PATH}`);

describeWithLatest(({ PATH = '' }) => {
  testPnpm(PATH);

  test('Yarn 1 takes what it is given for its own install', async () => {
    const setup = 'yarn install --frozen-lockfile --non-interactive';
    const site = new Site(setup, { 'package.json': manifest() }, { ...registry, PATH });
    // For root, Yarn's own cache is not in HOME, and would outlast this registry.
    await site.commitAfter(`yarn install --cache-folder '${scratchDir()}'`);
    const run = site.newRun();
    const verify = await run.verify();
    expect(run.ran()).toEqual([`${setup} (to be reused)`]);
    expect(await verify.sh('yarn check --integrity && yarn run greet')).toMatchObject({
      exitCode: 0,
    });
  });
});

/** An index with the one package `greet`, which has a command. */
async function pythonIndex() {
  const name = 'greet-1.0-py3-none-any.whl';
  const dir = writeFiles(scratchDir(), {
    'greet.py': 'def main(): print(__file__)',
    'greet-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n',
    'greet-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'greet-1.0.dist-info/entry_points.txt': '[console_scripts]\ngreet = greet:main\n',
    'greet-1.0.dist-info/RECORD': 'greet.py,,\n',
  });
  const zip = ['-m', 'zipfile', '-c', name, 'greet.py', 'greet-1.0.dist-info'];
  execFileSync('python3', zip, { cwd: dir, env: scratchEnv() });
  const wheel = readFileSync(path.join(dir, name));
  const link = `<a href="/${name}#sha256=${createHash('sha256').update(wheel).digest('hex')}">${name}</a>`;
  const server = createServer(({ url = '' }, response) => {
    response.setHeader('Content-Type', 'text/html').end(url.endsWith('.whl') ? wheel : link);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return { UV_DEFAULT_INDEX: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** A build backend that copies a source file into its wheel. */
const BACKEND = `import zipfile
def build_editable(directory, config_settings=None, metadata_directory=None):
    name = 'shop-1.0-py3-none-any.whl'
    with zipfile.ZipFile(directory + '/' + name, 'w') as wheel:
        wheel.write('source.txt', 'built.py')
        wheel.writestr('shop-1.0.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: shop\\nVersion: 1.0\\n')
        wheel.writestr('shop-1.0.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
        wheel.writestr('shop-1.0.dist-info/RECORD', 'built.py,,\\n')
    return name
`;

describeWith('uv', (env) => {
  test("a virtualenv's scripts are the new checkout's, and the project is built from its files", async () => {
    const files = {
      'pyproject.toml': `project = { name = "shop", version = "1.0", requires-python = ">=3.8", dependencies = ["greet"] }
build-system = { requires = [], build-backend = "backend", backend-path = ["."] }`,
      'backend.py': BACKEND,
      'source.txt': 'print("base")',
    };
    const site = new Site('uv sync --frozen', files, {
      ...env,
      ...(await pythonIndex()),
      UV_PYTHON_DOWNLOADS: 'never',
    });
    await site.commitAfter('uv lock');
    await site.newRun().verify();

    const run = site.newRun();
    const verify = await run.verify(await site.candidate({ 'source.txt': 'print("changed")' }));
    expect(run.said()).toMatch(/^Reused `uv sync --frozen`/);
    expect(run.ran().join()).not.toContain('to be reused');
    const { output } = await verify.sh(
      '.venv/bin/greet; .venv/bin/python -m built; grep -rl quintet-clean-setup .venv',
    );
    expect(output.trim().split('\n')).toEqual([
      expect.stringContaining(`${verify.dir}/.venv/lib`),
      'changed',
    ]);
  });
});
