import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { InputError } from '../../src/domain/errors.js';
import { launch } from '../../src/local/process/daemon.js';
import { completeDatabase } from '../../src/local/server/database.js';
import { DATABASE_FILE } from '../../src/local/records.js';
import { chooseProgram } from '../../src/local/server/server-program.js';
import {
  ensureServer,
  ensureServices,
  inspectServices,
  stopServices,
} from '../../src/local/services.js';
import { PINNED } from '../../src/local/server/temporal-release.js';
import { Home } from '../../src/store/home.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import {
  command,
  isAlive,
  kill,
  newSetting,
  pidsIn,
  program,
  retentionYears,
  TEMPORAL,
} from './setting.js';

/** The real CLI, which runs `script` before it becomes a server. */
const serverAfter = (script: string) =>
  program(`case "$*" in *--port*) echo $$ >> servers; ${script};; esac\nexec '${TEMPORAL}' "$@"`);

const claiming = (version: string) =>
  program(`echo 'temporal version 9 (Server ${version}, UI 2)'`);

test('looking at or stopping a home that was never used makes nothing', async () => {
  const setting = newSetting();
  expect(inspectServices(setting.home)).toEqual({
    hasDatabase: false,
    server: 'stopped',
    worker: 'stopped',
  });
  expect(await stopServices(setting)).toEqual({ stopped: [] });
  expect(existsSync(setting.home.root)).toBe(false);
});

test.each(['SIGKILL', 'SIGINT'])(
  'the next command finishes a start that %s cut short',
  async (signal) => {
    const held = serverAfter('while [ -e slow ]; do sleep 0.05; done');
    const setting = newSetting({ QUINTET_TEMPORAL_BIN: held });
    writeFiles(setting.home.root, { slow: '' });
    const first = command(setting);
    await until('both are launched', () =>
      ['servers', 'workers'].every((name) => pidsIn(setting, name).length > 0),
    );
    process.kill(-first.pid, signal);
    await first.output;
    rmSync(setting.home.path('slow'));

    const { serverPid, workerPid } = await ensureServices(setting);
    expect(pidsIn(setting, 'servers')).toEqual([serverPid]);
    expect(pidsIn(setting, 'workers').filter(isAlive)).toEqual([workerPid]);
    expect(await retentionYears(setting)).toBe(10);
    await kill(serverPid);
  },
);

test('a service that could not be recorded never runs', async () => {
  const setting = newSetting();
  writeFiles(setting.home.root, { services: 'a file where the records belong' });
  const marker = setting.home.path('ran');
  const ports = { grpc: 1, http: 2, ui: 3 };
  await expect(
    launch(setting, { service: 'server', command: ['touch', marker], env: {}, details: { ports } }),
  ).rejects.toThrow('services');
  rmSync(setting.home.path('services'));

  await until(
    'its shell is gone',
    () => !execFileSync('ps', ['-Aww', '-o', 'args=']).includes(path.dirname(setting.home.root)),
  );
  expect(existsSync(marker)).toBe(false);
});

test('a server that dies while making its database shows its log, and the next one starts afresh', async () => {
  const dying = serverAfter(`: > ${DATABASE_FILE}; echo 'disk on fire' >&2; exit 1`);
  const setting = newSetting({ QUINTET_TEMPORAL_BIN: dying });
  await expect(ensureServices(setting)).rejects.toThrow(
    /server ended.*server\.log:\ndisk on fire\nRun `quintet doctor`/s,
  );
  expect(inspectServices(setting.home)).toMatchObject({ server: 'dead', worker: 'dead' });

  const { serverPid } = await ensureServer({ ...setting, env: { QUINTET_TEMPORAL_BIN: TEMPORAL } });
  expect(await retentionYears(setting)).toBe(10);
  await kill(serverPid);
});

test('a start that loses a port to another program is tried again', async () => {
  const unlucky = serverAfter(
    `[ -e lost ] || { : > lost; echo 'bind: address already in use'; exit 1; }`,
  );
  const setting = newSetting({ QUINTET_TEMPORAL_BIN: unlucky });
  const { serverPid, workerPid } = await ensureServices(setting);
  expect(pidsIn(setting, 'servers')).toEqual([expect.any(Number), serverPid]);
  expect(pidsIn(setting, 'workers').filter(isAlive)).toEqual([workerPid]);
  await kill(serverPid);
});

function withDatabase(version: string, env: Record<string, string>) {
  const setting = newSetting(env);
  writeFiles(setting.home.root, { [DATABASE_FILE]: 'runs' });
  completeDatabase(setting.home, version);
  return setting;
}

test('a server of another minor version is kept away from the database', async () => {
  const setting = withDatabase('1.31.0', { QUINTET_TEMPORAL_BIN: claiming('1.32.0') });
  await expect(ensureServer(setting)).rejects.toThrow(
    /1\.31\.0 made.*1\.32\.0.*QUINTET_TEMPORAL_BIN/,
  );
  expect(readFileSync(setting.home.path(DATABASE_FILE), 'utf8')).toBe('runs');

  const patched = { ...setting, env: { QUINTET_TEMPORAL_BIN: claiming('1.31.4') } };
  expect(await chooseProgram(patched)).toMatchObject({ serverVersion: '1.31.4' });
});

test('the pinned CLI takes over when the one on PATH has been upgraded', async () => {
  const PATH = path.dirname(claiming('1.99.0'));
  const cache = writeFiles(scratchDir(), {
    [`quintet/temporal-${PINNED.cli}/bin/temporal`]: readFileSync(claiming(PINNED.server), 'utf8'),
  });
  const setting = withDatabase(PINNED.server, {
    QUINTET_TEMPORAL_BIN: '',
    PATH,
    XDG_CACHE_HOME: cache,
  });
  expect((await chooseProgram(setting)).file).toContain(cache);
});

test('a CLI that can turn off its news feed is told to', async () => {
  const later = program(`echo '(Server 1.33.0) --ui-disable-news-fetch'`);
  const { quietFlags } = await chooseProgram(newSetting({ QUINTET_TEMPORAL_BIN: later }));
  expect(quietFlags).toEqual(['--ui-disable-news-fetch']);
});

test('a program that is not Temporal, a home that is a file and a missing build are refused', async () => {
  const setting = newSetting({ QUINTET_TEMPORAL_BIN: program('echo hello') });
  await expect(ensureServer(setting)).rejects.toThrow('is not a working Temporal CLI');
  await expect(ensureServer({ ...setting, home: new Home(setting.buildFile) })).rejects.toThrow(
    InputError,
  );
  await expect(
    ensureServices({ ...setting, buildFile: setting.home.path('none') }),
  ).rejects.toThrow('npm run build');
});
