// Quintet's own calls, behind a proxy and a private certificate authority.
import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { create } from 'tar';
import type { Environment } from '../../src/domain/environment.js';
import { Repository } from '../../src/git/repository.js';
import { connect } from '../../src/forge/providers.js';
import { pushBranch } from '../../src/forge/transfer.js';
import { troubleOf } from '../../src/forge/errors.js';
import { findTemporal } from '../../src/local/server/temporal-binary.js';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { AUTHORITY, brokenProxy, OTHER_AUTHORITY, plainSite, proxy, secureSite } from './office.js';

const answering = () =>
  secureSite((_request, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"default_branch":"me"}'),
  );

describe('GitHub', () => {
  async function ask(url: string, env: Environment) {
    const forge = await connect({ GITHUB_API_URL: url, GH_TOKEN: 'dummy', ...env });
    return forge.defaultBranch({ owner: 'acme', repo: 'app' }).catch(troubleOf);
  }

  const pem = readFileSync(AUTHORITY, 'utf8');
  const files = writeFiles(scratchDir(), {
    'from windows.pem': `\uFEFF${pem.replaceAll('\n', '\r\n')}`,
    'bundle.pem': `# Société\n${readFileSync(OTHER_AUTHORITY, 'utf8')}\n# Ours\n${pem}`,
  });

  test.each<Environment>([
    { NODE_EXTRA_CA_CERTS: AUTHORITY },
    { SSL_CERT_FILE: AUTHORITY },
    { NODE_EXTRA_CA_CERTS: `${files}/from windows.pem`, SSL_CERT_FILE: OTHER_AUTHORITY },
    { NODE_EXTRA_CA_CERTS: `${files}/gone.pem`, SSL_CERT_FILE: `${files}/bundle.pem` },
  ])('is trusted through the variables (%#)', async (env) => {
    expect(await ask((await answering()).url, env)).toBe('me');
  });

  test.each<[Environment, RegExp]>([
    [{}, /certificate.*NODE_EXTRA_CA_CERTS/],
    [{ SSL_CERT_FILE: OTHER_AUTHORITY }, /certificate.*NODE_EXTRA_CA_CERTS/],
    [{ NODE_EXTRA_CA_CERTS: `${files}/gone.pem` }, /NODE_EXTRA_CA_CERTS names .*gone\.pem/],
  ])('with a certificate that is not trusted is no outage (%#)', async (env, message) => {
    const site = await answering();
    expect(await ask(site.url, env)).toEqual({
      lasting: true,
      message: expect.stringMatching(message),
    });
    expect(site.connections).toBe(1);
  });

  test('is reached through the proxy, but for NO_PROXY', async () => {
    const [site, { address, asked }] = [await answering(), await proxy('me:p@ss')];
    const env = { NODE_EXTRA_CA_CERTS: AUTHORITY, HTTPS_PROXY: `me:p%40ss@${address}` };
    expect(await ask(site.url, { ...env, NO_PROXY: 'a.test, 127.0.0.0/8' })).toBe('me');
    expect(asked).toEqual([]);
    expect(await ask(site.url, env)).toBe('me');
    expect(asked).toEqual([`CONNECT ${new URL(site.url).host}`]);
  });

  test('behind a proxy that refuses, or cannot be used, is no outage', async () => {
    const [site, { address }] = [await answering(), await proxy('me:right')];
    for (const scheme of ['http', 'socks5']) {
      const trouble = await ask(site.url, { https_proxy: `${scheme}://me:wrong@${address}` });
      expect(trouble).toEqual({ lasting: true, message: expect.stringMatching(/https_proxy/i) });
      expect(JSON.stringify(trouble)).not.toContain('wrong');
    }
  });

  test.each(['', 'HTTP/1.1 503 Later\r\n\r\n'])(
    'behind a proxy that says %j is an outage',
    async (reply) => {
      const [site, broken] = [await answering(), await brokenProxy(reply)];
      const forge = await connect({
        GITHUB_API_URL: site.url,
        GH_TOKEN: 'dummy',
        HTTPS_PROXY: broken.address,
      });
      // A write is tried once.
      const writing = forge.editIssue({ owner: 'acme', repo: 'app', number: 1 }, 'Text');
      expect(await writing.catch(troubleOf)).toMatchObject({ lasting: false });
      expect(broken.calls).toBe(1);
    },
  );

  test("whose certificate git does not trust names git's setting", async () => {
    const root = makeRepo();
    const { url } = await answering();
    git(root, 'remote', 'add', 'origin', `${url}/acme/app.git`);
    const repo = new Repository({ root, gitDir: `${root}/.git`, startDir: '.' }, scratchEnv());
    const github = await connect({ GITHUB_API_URL: url, GH_TOKEN: 'dummy' });
    const { signal } = new AbortController();
    const what = { remote: 'origin', commit: 'HEAD', branch: 'b', signal };
    expect(await pushBranch(github, repo, what).catch(troubleOf)).toEqual({
      lasting: true,
      message: expect.stringContaining('GIT_SSL_CAINFO'),
    });
  });
});

test('the Temporal CLI is downloaded through the proxy, across a redirect', async () => {
  const cwd = writeFiles(scratchDir(), { temporal: '#!/bin/sh\necho "(Server 1.31.0)"\n' });
  const archive = await create({ gzip: true, cwd }, ['temporal']).concat();
  const release = { sha256: createHash('sha256').update(archive).digest('hex') };
  const store = await secureSite((_request, response) => response.end(archive));
  const mirror = await plainSite((_request, response) =>
    response.writeHead(302, { location: store.url }).end(),
  );
  const { address, asked } = await proxy();
  const env = { HOME: scratchDir(), QUINTET_TEMPORAL_MIRROR: mirror, HTTPS_PROXY: address };

  await expect(findTemporal({ env, release })).rejects.toThrow(/certificate.*NODE_EXTRA_CA_CERTS/);
  const found = await findTemporal({ env: { ...env, SSL_CERT_FILE: AUTHORITY }, release });
  expect(readFileSync(found, 'utf8')).toContain('Server 1.31.0');
  expect(asked).toEqual(Array(2).fill(`CONNECT ${new URL(store.url).host}`));
});

describe('a worker that was started without the variables', () => {
  const world = World.shared();

  test("posts with each run's own, and with those of the shell that says retry", async () => {
    await world.client.machine.up();
    let posts = 0;
    const site = await secureSite((_request, response) => response.end(String(++posts)));
    const { address, asked } = await proxy();
    const hook = { QUINTET_WEBHOOK_URL: `${site.url}/secret` };
    const { id, status, wait } = await world.run(
      { script: { explorer: [{ error: { kind: 'auth' } }, {}] } },
      world.clientWith(hook),
    );
    const warnings = async () => (await world.client.status(id)).warnings;
    await until('the notice has failed', async () => (await warnings()).length > 0);
    expect(await warnings()).toEqual([expect.stringMatching(/certificate.*NODE_EXTRA_CA_CERTS/)]);
    expect(site.connections).toBe(1);

    // The path is relative to that shell's folder.
    const cwd = scratchDir();
    copyFileSync(AUTHORITY, path.join(cwd, 'ca.pem'));
    const env = { ...hook, NODE_EXTRA_CA_CERTS: 'ca.pem', HTTPS_PROXY: address };
    await world.cli(['answer', id, status.gates[0]!.id, 'retry'], { cwd, env });
    expect(standing(await wait())).toBe('done');
    expect([posts, asked]).toEqual([1, [`CONNECT ${new URL(site.url).host}`]]);
  });

  test('posts to a plain address through HTTP_PROXY', async () => {
    const { address, asked } = await proxy();
    const url = `${await plainSite((_request, response) => response.end())}/hook`;
    const { status } = await world.run(
      {},
      world.clientWith({ QUINTET_WEBHOOK_URL: url, http_proxy: `http://${address}` }),
    );
    expect([status.warnings, asked]).toEqual([[], [`POST ${url}`]]);
  });
});

test('Temporal on this machine is never reached through a proxy', async () => {
  const world = World.shared();
  const { address: TEMPORAL_ADDRESS } = await world.client.machine.up();
  const { address, asked } = await proxy();
  const env = { http_proxy: `http://${address}`, https_proxy: `http://${address}` };
  for (const more of [{}, { TEMPORAL_ADDRESS: TEMPORAL_ADDRESS! }] as Environment[]) {
    for (const args of [['inbox'], ['intake', 'list']]) {
      expect(await world.cli(args, { env: { ...env, ...more } })).toMatchObject({ exitCode: 0 });
    }
  }
  expect(asked).toEqual([]);
});

test("a shell's temporary folder may go, though it started the worker and a run", async () => {
  const TMPDIR = scratchDir();
  const world = new World();
  const config = { checks: [{ name: 'test', run: 'rm "$(mktemp)"' }] };
  const first = await world.run({ config, request: { yes: false } }, world.clientWith({ TMPDIR }));
  rmSync(TMPDIR, { recursive: true });

  for (const status of [await first.answer('approve'), (await world.run({ config })).status]) {
    expect([standing(status), status.result?.verified, status.warnings]).toEqual([
      'done',
      true,
      [],
    ]);
  }
});
