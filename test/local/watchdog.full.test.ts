// The services come back with no command.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { isReady, readRecord, type Recorded } from '../../src/local/records.js';
import {
  ensureServer,
  ensureServices,
  inspectServices,
  stopServices,
} from '../../src/local/services.js';
import { Home } from '../../src/store/home.js';
import { Quintet } from '../../src/client/index.js';
import { atEnd, until, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { isAlive, kill, newSetting, pidsIn, type Setting, setBuild } from './setting.js';

const watched = () => newSetting({ QUINTET_WATCHDOG: 'on' });
const pidOf = (home: Home, name: Recorded) => readRecord(home, name)!.pid;
const clientOf = ({ home, env }: Setting) =>
  new Quintet({ env: { ...env, QUINTET_HOME: home.root } });

/** Reads only the records, because a command would repair them itself. */
async function replaced(home: Home, name: Recorded, pid: number): Promise<void> {
  await until(`there is another ${name}`, () => {
    const record = readRecord(home, name)!;
    return record.pid !== pid && isReady(record);
  });
  expect(isAlive(pid)).toBe(false);
}

/** The watchdog's shell, and Node under it. */
async function watchdogOf(home: Home): Promise<[number, number]> {
  const shell = pidOf(home, 'watchdog');
  const child = () =>
    new RegExp(`^ *(\\d+) +${shell} .*watchdog-process`, 'm').exec(
      execFileSync('ps', ['-Aww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='], {
        encoding: 'utf8',
      }),
    )?.[1];
  await until('the watchdog runs', () => Boolean(child()));
  return [shell, Number(child())];
}

function freeze(pid: number): void {
  process.kill(pid, 'SIGSTOP');
  atEnd(() => isAlive(pid) && process.kill(pid, 'SIGCONT'));
}

test('a run goes on when both die, and when both hang, and commands say so', async () => {
  const world = new World();
  const home = new Home(world.home);
  const never = { holdUntil: 'never' };
  const { id, agent, wait } = await world.start({ script: { planner: [never, never, {}] } });
  await agent.called('planner');

  const [, node] = await watchdogOf(home);
  await world.kill('worker', 'server');
  await kill(node);
  await until('the turn is resumed', () => agent.calls('planner').length === 2);

  await until('the worker is on record', () => isReady(readRecord(home, 'worker')!));
  const [worker, server] = [pidOf(home, 'worker'), pidOf(home, 'server')];
  // So that these slow commands do not race the watchdog, which a command would wake.
  const env = { QUINTET_WATCHDOG: 'off' };
  const [shell] = await watchdogOf(home);
  freeze(worker);
  process.kill(-shell, 'SIGSTOP');
  expect(await world.cli(['inbox'], { env })).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('The worker is running but does not answer'),
  });
  freeze(server);
  const [status, doctor] = await Promise.all([
    world.cli(['status', id], { env }),
    world.clientWith(env).machine.doctor({ repo: world.env.HOME }),
  ]);
  expect([status.exitCode, status.stderr]).toEqual([
    1,
    expect.stringMatching(/server.*not answer/),
  ]);
  expect(doctor.filter(({ name }) => ['server', 'worker'].includes(name))).toMatchObject([
    { level: 'problem' },
    { level: 'problem' },
  ]);

  process.kill(-shell, 'SIGCONT');
  await replaced(home, 'server', server);
  await replaced(home, 'worker', worker);
  expect(standing(await wait())).toBe('done');

  const [first] = await watchdogOf(home);
  process.kill(-first, 'SIGKILL');
  await replaced(home, 'watchdog', first);
  const all = [...(await watchdogOf(home)), pidOf(home, 'worker'), pidOf(home, 'server')];
  expect(await world.client.machine.down()).toEqual({ stopped: ['worker', 'server'] });
  expect(all.filter(isAlive)).toEqual([]);
});

test('a worker with a blocked event loop is replaced, and the server is left alone', async () => {
  const setting = watched();
  const { home } = setting;
  const { workerPid, serverPid } = await ensureServices(setting);
  process.kill(workerPid, 'SIGUSR2');
  await replaced(home, 'worker', workerPid);
  expect(inspectServices(home).serverPid).toBe(serverPid);

  const [before] = await watchdogOf(home);
  setBuild(setting, { version: '1.0.0', id: 'upgraded' });
  await ensureServices(setting);
  await replaced(home, 'watchdog', before);

  const last = pidOf(home, 'worker');
  await kill(serverPid);
  await replaced(home, 'server', serverPid);
  const all = [...(await watchdogOf(home)), last, pidOf(home, 'server')];
  rmSync(home.root, { recursive: true });
  await until('a removed home has left nothing', () => !all.some(isAlive));
});

test('a home that is removed at once leaves nothing, and its neighbour is left alone', async () => {
  const [setting, neighbour] = [watched(), watched()];
  const others = await ensureServices(neighbour);
  const { workerPid, serverPid } = await ensureServices(setting);
  const all = [workerPid, serverPid, pidOf(setting.home, 'watchdog')];
  rmSync(setting.home.root, { recursive: true });
  await until('a removed home has left nothing', () => !all.some(isAlive));
  expect([others.workerPid, others.serverPid].map(isAlive)).toEqual([true, true]);
});

test('a released worker is left alone, and one that cannot start is reported', async () => {
  const setting = watched();
  const { home } = setting;
  const { machine } = clientOf(setting);
  writeFiles(home.root, { released: '' });
  const { workerPid } = await ensureServices({
    ...setting,
    env: { ...setting.env, QUINTET_WATCHDOG: 'off' },
  });
  expect(readRecord(home, 'watchdog')).toBeUndefined();
  expect(await ensureServices(setting)).toMatchObject({ workerPid });
  expect(await machine.problems()).toEqual([]);

  writeFiles(home.root, { broken: '' });
  await kill(workerPid);
  expect(await machine.problems()).toMatchObject([{ service: 'worker', kind: 'dead' }]);
  const said = async () => (await machine.problems())[0]?.text ?? '';
  await until('it is reported', async () => /keeps failing.*bundle is missing/s.test(await said()));

  rmSync(home.path('broken'));
  await replaced(home, 'worker', workerPid);
  expect(pidsIn(setting, 'workers').filter(isAlive)).toHaveLength(1);
  await stopServices(setting);
  expect(await machine.problems()).toEqual([]);
});

test('with no watchdog, a call outlasts a hung server', async () => {
  const setting = newSetting();
  const { serverPid } = await ensureServer(setting);
  const client = clientOf(setting);
  atEnd(() => client.disconnect());
  freeze(serverPid);
  expect(await client.inbox()).toEqual([]);
  await replaced(setting.home, 'server', serverPid);
});
