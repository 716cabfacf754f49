import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { logOf, MAX_LOG_BYTES } from '../../src/local/process/logs.js';
import { readRecord, saveRecord } from '../../src/local/records.js';
import {
  ensureServer,
  ensureServices,
  inspectServices,
  stopServices,
} from '../../src/local/services.js';
import { atEnd, until, writeFiles } from '../support/scratch.js';
import {
  api,
  command,
  isAlive,
  kill,
  newSetting,
  pidsIn,
  program,
  retentionYears,
  setBuild,
  TEMPORAL,
} from './setting.js';

// Starting a server is slow, so these tests share one home. Each first brings it up.
const setting = newSetting({
  ANTHROPIC_API_KEY: 'dummy-key',
  QUINTET_TEMPORAL_BIN: program(
    `case "$*" in *--port*) echo $$ >> servers; env > server-env;; esac\nexec '${TEMPORAL}' "$@"`,
  ),
});
const { home } = setting;
const read = (name: string) => readFileSync(home.path(name), 'utf8');

async function withFlag(flag: string, work: () => Promise<void>): Promise<void> {
  writeFiles(home.root, { [flag]: '' });
  await work().finally(() => rmSync(home.path(flag)));
}

describe('a first start by four commands at once', () => {
  let outputs: string[];
  beforeAll(async () => {
    outputs = await Promise.all([1, 2, 3, 4].map(() => command(setting).output));
  });

  test('starts one server and one worker, which outlive the commands and hold no pipe of theirs', async () => {
    const services = await ensureServices(setting);
    expect(outputs).toEqual(Array(4).fill(`${JSON.stringify(services)}\n`));
    expect(pidsIn(setting, 'servers')).toEqual([services.serverPid]);
    expect(pidsIn(setting, 'workers')).toEqual([services.workerPid]);
    expect(inspectServices(home)).toMatchObject({
      hasDatabase: true,
      server: 'up',
      worker: 'up',
      ...services,
    });
  });

  test('keeps runs for years, in a private home, and serves the UI', async () => {
    const { uiUrl } = await ensureServer(setting);
    expect(await retentionYears(setting)).toBe(10);
    expect(statSync(home.root).mode & 0o777).toBe(0o700);
    expect(await (await fetch(uiUrl)).text()).toContain('<html');
  });

  test('gives neither the keys of the shell', async () => {
    const { address } = await ensureServices(setting);
    const workerEnv = JSON.parse(read('worker-env.json'));
    expect(workerEnv).toMatchObject({ QUINTET_HOME: home.root, TEMPORAL_ADDRESS: address });
    expect(read('server-env')).toContain('TEMPORAL_VERSION_CHECK_DISABLED=1');
    expect(read('server-env') + read('worker-env.json')).not.toContain('dummy-key');
  });

  test('listens on loopback only', async () => {
    const { serverPid } = await ensureServer(setting);
    const [file, ...args] =
      os.platform() === 'darwin'
        ? ['/usr/sbin/lsof', '-nP', '-iTCP', '-sTCP:LISTEN', '-a', '-p', `${serverPid}`]
        : ['ls', '-l', `/proc/${serverPid}/fd`];
    const open = execFileSync(file, args, { encoding: 'utf8' });
    const hosts =
      os.platform() === 'darwin'
        ? [...open.matchAll(/TCP (\S+):\d+/g)].map(([, host]) => host)
        : ['tcp', 'tcp6']
            .filter((table) => existsSync(`/proc/net/${table}`))
            .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
            .map((line) => line.trim().split(/\s+/))
            .filter((row) => row[3] === '0A' && open.includes(`socket:[${row[9]}]`))
            .map((row) => row[1]!.split(':')[0]!.replace('0100007F', '127.0.0.1'));
    expect(hosts.length).toBeGreaterThan(3);
    expect(new Set(hosts)).toEqual(new Set(['127.0.0.1']));
  });
});

describe('after kill -9', () => {
  test('the server returns on its ports with its runs, and the worker goes on', async () => {
    const before = await ensureServices(setting);
    await api(setting, '/workflows/kept', {
      workflowType: { name: 'run' },
      taskQueue: { name: 'q' },
    });
    await kill(before.serverPid);
    expect(inspectServices(home)).toEqual({
      hasDatabase: true,
      server: 'dead',
      worker: 'up',
      workerPid: before.workerPid,
    });

    const after = await ensureServices(setting);
    expect(after).toEqual({ ...before, serverPid: pidsIn(setting, 'servers').at(-1) });
    expect(JSON.stringify(await api(setting, '/workflows/kept'))).toContain('STATUS_RUNNING');
  });

  test('the worker follows a server whose port was taken, even if only the server was asked for', async () => {
    const before = await ensureServices(setting);
    await kill(before.serverPid);
    const squatter = net.createServer((socket) => socket.destroy());
    squatter.on('error', () => setTimeout(squat, 20));
    const squat = () => squatter.listen(Number(before.address.split(':')[1]), '127.0.0.1');
    await new Promise((resolve) => squat().on('listening', resolve));
    atEnd(() => once(squatter.close(), 'close'));

    const after = await ensureServer(setting);
    expect(after.address).not.toBe(before.address);
    expect(after.uiUrl).toBe(before.uiUrl);
    expect(isAlive(before.workerPid)).toBe(false);
    expect(JSON.parse(read('worker-env.json')).TEMPORAL_ADDRESS).toBe(after.address);
    const run = { workflowType: { name: 'run' }, taskQueue: { name: 'q' } };
    expect(await api(setting, '/workflows/moved', run)).toMatchObject({ started: true });
  });

  test('a dead worker is started again only by a command that needs it', async () => {
    const before = await ensureServices(setting);
    await kill(before.workerPid);
    await ensureServer(setting);
    expect(inspectServices(home)).toMatchObject({ server: 'up', worker: 'dead' });
    expect(await ensureServices(setting)).toEqual({
      ...before,
      workerPid: pidsIn(setting, 'workers').at(-1),
    });
    expect(inspectServices(home).worker).toBe('up');
  });

  test('a server that dies while the worker starts is started again by the same command', async () => {
    const before = await ensureServices(setting);
    const latest = (name: string) => pidsIn(setting, name).at(-1);
    await kill(before.workerPid);
    writeFiles(home.root, { slow: '' });
    const starting = ensureServices(setting);
    await until('a worker is starting', () => latest('workers') !== before.workerPid);
    await kill(before.serverPid);
    await until('a server is starting', () => latest('servers') !== before.serverPid).finally(() =>
      rmSync(home.path('slow')),
    );
    const after = await starting;
    expect(after).toEqual({
      ...before,
      serverPid: latest('servers'),
      workerPid: latest('workers'),
    });
    expect(inspectServices(home)).toMatchObject({ server: 'up', worker: 'up' });
  });

  test('a pid that is another process by now is not signalled', async () => {
    const { workerPid: stranger } = await ensureServices(setting);
    saveRecord(home, 'worker', { ...readRecord(home, 'worker')!, birth: 'before-a-reboot' });
    expect(inspectServices(home).worker).toBe('dead');
    expect((await ensureServices(setting)).workerPid).not.toBe(stranger);
    expect(isAlive(stranger)).toBe(true);
    await kill(stranger);
  });
});

describe('the worker', () => {
  test.each([
    ['another build of its version', '0.10.0', 'b', true],
    ['a later version', '0.11.0', 'c', true],
    ['an earlier version', '0.9.0', 'd', false],
  ])('meets a command of %s', async (_, version, id, isReplaced) => {
    setBuild(setting, { version: '0.10.0', id: 'a' });
    const before = await ensureServices(setting);
    setBuild(setting, { version, id });
    const after = await ensureServices(setting);
    expect(after.serverPid).toBe(before.serverPid);
    expect(after.workerPid !== before.workerPid).toBe(isReplaced);
    expect(isAlive(before.workerPid)).toBe(!isReplaced);
    await kill(after.workerPid);
  });

  test('that cannot start shows the end of its log', async () => {
    await kill((await ensureServices(setting)).workerPid);
    await withFlag('broken', () =>
      expect(ensureServices(setting)).rejects.toThrow(
        /worker ended.*exit code 1.*worker\.log.*bundle is missing/s,
      ),
    );
    expect(inspectServices(home)).toMatchObject({ server: 'up', worker: 'dead' });
  });

  test('is trusted when nobody heard it start but it has run for long', async () => {
    const before = await ensureServices(setting);
    const launchedAt = Date.now() - 3_600_000;
    saveRecord(home, 'worker', { ...readRecord(home, 'worker')!, phase: 'starting', launchedAt });
    expect(await ensureServices(setting)).toEqual(before);
  });

  test('is killed when it ignores SIGTERM', async () => {
    const { workerPid } = await ensureServices(setting);
    setBuild(setting, { version: '1.0.0', id: 'e' });
    await withFlag('stubborn', async () => {
      await ensureServices({ ...setting, stopGraceMs: 100 });
    });
    expect(isAlive(workerPid)).toBe(false);
  });
});

test('a full log is set aside by the next command', async () => {
  await ensureServices(setting);
  const log = logOf(home, 'worker');
  appendFileSync(log, `${'x'.repeat(2 * MAX_LOG_BYTES)}the end`);
  await ensureServices(setting);
  expect([statSync(log).size, statSync(`${log}.1`).size]).toEqual([0, MAX_LOG_BYTES]);
  expect(readFileSync(`${log}.1`, 'utf8').slice(-7)).toBe('the end');
});

test('a copy of a home does not own the services of the original', async () => {
  const before = await ensureServices(setting);
  const copy = newSetting();
  cpSync(home.path('services'), copy.home.path('services'), { recursive: true });
  expect(await stopServices(copy)).toEqual({ stopped: [] });
  expect(await ensureServices(setting)).toEqual(before);
});

test('stopping ends the worker, then the server, and is not taken for a crash', async () => {
  const { serverPid, workerPid } = await ensureServices(setting);
  rmSync(home.path('worker-left'), { force: true });
  expect(await stopServices(setting)).toEqual({ stopped: ['worker', 'server'] });
  expect(read('worker-left')).toBe('before the server');
  expect([serverPid, workerPid].filter(isAlive)).toEqual([]);
  expect(inspectServices(home)).toEqual({
    hasDatabase: true,
    server: 'stopped',
    worker: 'stopped',
  });
  expect(await stopServices(setting)).toEqual({ stopped: [] });
});
