import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { create } from 'tar';
import { InputError } from '../../src/domain/errors.js';
import { findTemporal, locateTemporal } from '../../src/local/server/temporal-binary.js';
import { atEnd, scratchDir, writeFiles } from '../support/scratch.js';

const cli = (origin: string) => `#!/bin/sh\necho "${origin} (Server 1.31.0)"\n`;

const source = writeFiles(scratchDir(), { temporal: cli('release'), LICENSE: 'MIT' });
const archive = await create({ gzip: true, cwd: source }, ['LICENSE', 'temporal']).concat();
const sha256 = createHash('sha256').update(archive).digest('hex');

const CONDA = `#!/bin/sh
echo "$@" > "$HOME/conda-args"
/bin/mkdir -p "$5/bin" && /bin/cp "$HOME/packaged" "$5/bin/temporal"
`;

/** A machine with `programs` on PATH and a release server on loopback. */
async function machine(
  programs: Record<string, string> = {},
  answer: (response: http.ServerResponse) => unknown = (response) => response.end(archive),
) {
  const requests: string[] = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url!);
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  const env = {
    PATH: writeFiles(scratchDir(), programs),
    HOME: writeFiles(scratchDir(), { packaged: cli('conda') }),
    XDG_CACHE_HOME: scratchDir(),
    QUINTET_TEMPORAL_MIRROR: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mirror/`,
  };
  const cache = path.join(env.XDG_CACHE_HOME, 'quintet');
  return { env, release: { sha256 }, requests, cache };
}

const textOf = (file: string) => readFileSync(file, 'utf8');

test('QUINTET_TEMPORAL_BIN comes before PATH, and PATH before the cache', async () => {
  const options = await machine();
  const cached = await findTemporal(options);
  expect(locateTemporal(options.env)).toBe(cached);

  writeFiles(options.env.PATH, { temporal: cli('path'), named: cli('named') });
  expect(textOf(await findTemporal(options))).toBe(cli('path'));
  const named = path.join(options.env.PATH, 'named');
  const env = { ...options.env, QUINTET_TEMPORAL_BIN: path.relative('.', named) };
  expect(await findTemporal({ env })).toBe(named);
});

test.each(['missing', 'text', '.'])('QUINTET_TEMPORAL_BIN=%s is an error', async (name) => {
  const { env } = await machine({ temporal: cli('path'), text: 'not executable' });
  const bad = { ...env, QUINTET_TEMPORAL_BIN: path.join(env.PATH, name) };
  await expect(findTemporal({ env: bad })).rejects.toThrow(InputError);
  expect(locateTemporal(bad)).toBeUndefined();
});

test('locating installs nothing', async () => {
  const { env, requests } = await machine({ conda: CONDA });
  expect(locateTemporal(env)).toBeUndefined();
  expect([...requests, ...readdirSync(env.XDG_CACHE_HOME)]).toEqual([]);
});

test.each(['micromamba', 'mamba', 'conda'])(
  '%s installs it from conda-forge alone',
  async (name) => {
    const options = await machine({ [name]: CONDA });
    expect(textOf(await findTemporal(options))).toBe(cli('conda'));
    expect(textOf(path.join(options.env.HOME, 'conda-args'))).toContain(
      '--override-channels --channel=conda-forge temporalio-cli=1.7.0',
    );
    expect(options.requests).toEqual([]);
  },
);

test('a conda that fails, or installs nothing that runs, gives way to the release', async () => {
  const options = await machine({ micromamba: '#!/bin/sh\nexit 1', conda: '#!/bin/sh\nexit 0' });
  expect(textOf(await findTemporal(options))).toBe(cli('release'));
});

test('racing commands download once, and clear away an interrupted install', async () => {
  const options = await machine();
  writeFiles(options.cache, { 'installing-1/bin/temporal': '#!/bin/sh\nhalf' });
  const found = await Promise.all([1, 2, 3].map(() => findTemporal(options)));
  expect(found.map(textOf)).toEqual(Array(3).fill(cli('release')));
  expect(options.requests).toEqual([
    expect.stringMatching(/^\/mirror\/temporal_cli_1\.7\.0_(linux|darwin)_(amd|arm)64\.tar\.gz$/),
  ]);
  expect(readdirSync(options.cache).sort()).toEqual(['lock', 'temporal-1.7.0']);
});

test("a mirror's archive must have the pinned checksum", async () => {
  const { env, cache } = await machine();
  await expect(findTemporal({ env })).rejects.toThrow(`has checksum ${sha256}, not `);
  expect(readdirSync(cache)).toEqual(['lock']);
});

test('a download that is cut short leaves nothing', async () => {
  const options = await machine({}, (response) =>
    response.write(archive.subarray(0, 20), () => response.destroy()),
  );
  await expect(findTemporal(options)).rejects.toThrow('could not install');
  expect(readdirSync(options.cache)).toEqual(['lock']);
});

test('the last error says what was tried and how to install one', async () => {
  const options = await machine({ mamba: '#!/bin/sh\necho offline >&2; exit 1' }, (response) =>
    response.writeHead(404).end(),
  );
  await expect(findTemporal(options)).rejects.toThrow(
    /PATH and .*with mamba: .*offline.*answered 404.*brew install temporal.*QUINTET_TEMPORAL_BIN/s,
  );
});
