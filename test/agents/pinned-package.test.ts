// Downloads with the real npm, from a registry on loopback.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { create } from 'tar';
import { BUILDS, chooseClaude, SDK } from '../../src/agents/claude/program.js';
import { ensurePackage, packageFolder } from '../../src/agents/shared/pinned-package.js';
import { inPackage } from '../../src/domain/package.js';
import { downloadCache } from '../../src/store/download-cache.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const [name, version] = ['@sample/tool', '1.2.3'];

async function startRegistry() {
  const scripts = { prepare: 'touch ran', postinstall: 'touch ran' };
  const cwd = writeFiles(scratchDir(), {
    'package/package.json': JSON.stringify({ name, version, scripts }),
    'package/tool': '#!/bin/sh\n',
  });
  const tarball = await create({ cwd, gzip: true }, ['package']).concat();
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const asked: string[] = [];
  const server = createServer(({ url = '', headers }, response) => {
    asked.push(url);
    const dist = { tarball: `http://${headers.host}/tool.tgz`, integrity };
    const versions = { [version]: { name, version, dist } };
    response.end(url === '/tool.tgz' ? tarball : JSON.stringify({ name, versions }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close());
  const env = scratchEnv({
    XDG_CACHE_HOME: scratchDir(),
    npm_config_registry: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    npm_config_offline: 'false',
    npm_config_update_notifier: 'false',
  });
  const downloads = () => asked.filter((url) => url === '/tool.tgz').length;
  return { env, downloads, pin: { name, version, integrity } };
}

test('a package is downloaded once, whoever asks, and what a killed download left goes', async () => {
  const { env, pin, downloads } = await startRegistry();
  const abandoned = path.join(downloadCache(env), 'downloading-old');
  mkdirSync(abandoned, { recursive: true });
  utimesSync(abandoned, 1, 1);
  const said: string[] = [];
  const ensure = () => ensurePackage(pin, { env, onProgress: (text) => said.push(text) });

  const [dir, ...others] = [...(await Promise.all([ensure(), ensure()])), await ensure()];

  expect(others).toEqual([dir, dir]);
  expect(readdirSync(dir)).toEqual(['package.json', 'tool']);
  expect(statSync(path.join(dir, 'tool')).mode & 0o100).toBe(0o100);
  expect(readdirSync(downloadCache(env))).toEqual(['tool-1.2.3']);
  expect([downloads(), said]).toEqual([1, [expect.stringContaining('@sample/tool@1.2.3')]]);
});

test('a tarball that is not the pinned one is refused, though the registry vouches for it', async () => {
  const { env, pin } = await startRegistry();
  await expect(ensurePackage({ ...pin, integrity: SDK.integrity }, { env })).rejects.toThrow(
    /its checksum is sha512-.*npm install --global @sample\/tool@1\.2\.3/,
  );
  expect(readdirSync(downloadCache(env))).toEqual([]);
  expect(existsSync(await ensurePackage(pin, { env }))).toBe(true);
});

test('with no npm, the error says how to get it otherwise', async () => {
  const env = scratchEnv({ PATH: scratchDir(), XDG_CACHE_HOME: scratchDir() });
  await expect(ensurePackage({ ...SDK, name }, { env })).rejects.toThrow(
    /npm is not on PATH.*beside Quintet/,
  );
});

test('a package in node_modules is used only at the pinned version', () => {
  const env = scratchEnv();
  expect(packageFolder(SDK, env)).toBe(inPackage(`node_modules/${SDK.name}`));
  expect(path.dirname(packageFolder({ ...SDK, version }, env))).toBe(downloadCache(env));
});

test("the pinned Claude Code is needed only where the user's own will not do", async () => {
  const build = { ...SDK, name };
  const missingWith = async (said: string) => {
    const PATH = writeFiles(scratchDir(), { claude: `#!/bin/sh\necho "${said} (Claude Code)"` });
    return (await chooseClaude(scratchEnv({ PATH }), build)).missing;
  };
  expect(await missingWith('9.0.0')).toEqual([]);
  expect(await missingWith('1.0.0')).toEqual([build]);
});

test.each([SDK, ...BUILDS])('$name is pinned as in the lockfile, and is no dependency', (pin) => {
  const { packages } = JSON.parse(readFileSync(inPackage('package-lock.json'), 'utf8'));
  const { name, ...pinned } = pin;
  expect(packages[`node_modules/${name}`]).toMatchObject({ ...pinned, dev: true });
});
