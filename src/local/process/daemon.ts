// Starting and ending a process that outlives the command that started it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../domain/environment.js';
import { QuintetError } from '../../domain/errors.js';
import { makePrivateDir, mayAccess, sizeOf } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { type Instance, instanceOf, isRunning, signal } from './instance.js';
import { logOf, readTail, trimLog } from './logs.js';
import { exportMark } from './marks.js';
import type { LocalOptions } from '../options.js';
import {
  type Launch,
  readRecord,
  type Recorded,
  type Records,
  saveRecord,
  type Service,
  TITLES,
} from '../records.js';

export const START_TIMEOUT_MS = 60_000;
export const POLL_MS = 20;
const STOP_GRACE_MS = 10_000;
const KILL_WAIT_MS = 10_000;
const SHOWN_LOG_BYTES = 4000;

const INHERITED = ['PATH', 'HOME', 'USER', 'LOGNAME', 'LANG', 'LC_ALL', 'XDG_CONFIG_HOME'];

// The shell becomes the service only when told that it is on record. If the command is killed
// before that, the shell reads the end of its input and exits: no service runs unrecorded.
const awaitRecord = (home: Home, service: Recorded) =>
  `read -r recorded && ${exportMark(home, service)} && exec "$@" </dev/null`;

export function minimalEnvironment(env: LocalOptions['env']): Environment {
  return Object.fromEntries(INHERITED.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** Never the shell's TMPDIR, which may go with the shell. The home's path may be too long for a socket. */
function temporaryFolder(home: Home): string {
  if (mayAccess('/tmp', 'W_OK')) return '/tmp';
  makePrivateDir(home.path('tmp'));
  return home.path('tmp');
}

export interface Daemon<S extends Recorded> {
  service: S;
  command: string[];
  env: Environment;
  details: Omit<Records[S], keyof Launch>;
}

export async function launch<S extends Recorded>(
  { home, env }: LocalOptions,
  daemon: Daemon<S>,
): Promise<{ child: ChildProcess; record: Records[S] }> {
  const log = logOf(home, daemon.service);
  makePrivateDir(path.dirname(log));
  trimLog(log);
  const logOffset = sizeOf(log);
  const output = openSync(log, 'a', 0o600);
  const script = awaitRecord(home, daemon.service);
  const child = spawn('/bin/sh', ['-c', script, 'quintet', ...daemon.command], {
    cwd: home.root,
    env: { ...minimalEnvironment(env), TMPDIR: temporaryFolder(home), ...daemon.env },
    detached: true,
    stdio: ['pipe', output, output, daemon.service === 'worker' ? 'ipc' : 'ignore'],
  });
  closeSync(output);
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  child.unref();
  // If it has died already, whoever waits for it will say so.
  child.stdin?.on('error', () => {});
  try {
    const launched: Launch = {
      ...instanceOf(child.pid),
      phase: 'starting',
      launchedAt: Date.now(),
      logOffset,
      home: { root: home.root, inode: statSync(home.root).ino },
    };
    const record = { ...launched, ...daemon.details } as Records[S];
    saveRecord(home, daemon.service, record);
    child.stdin?.write('\n');
    return { child, record };
  } finally {
    child.stdin?.end();
  }
}

export function startFailure(home: Home, service: Service, why: string): QuintetError {
  const log = logOf(home, service);
  const offset = readRecord(home, service)?.logOffset ?? 0;
  const tail = readTail(log, offset, SHOWN_LOG_BYTES).toString().trim();
  return new QuintetError(
    `${TITLES[service]} ${why}. ${tail ? `The end of ${log}:\n${tail}` : `It wrote nothing to ${log}.`}`,
    'Run `quintet doctor` to look for the cause, and then `quintet up`.',
  );
}

async function endsWithin(instance: Instance, milliseconds: number): Promise<boolean> {
  const deadline = performance.now() + milliseconds;
  while (isRunning(instance)) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** Asks it to end, and then kills it. False when it outlives that too. */
export async function endProcess(
  service: Recorded,
  instance: Instance,
  graceMs = STOP_GRACE_MS,
): Promise<boolean> {
  if (!isRunning(instance)) return true;
  const group = -instance.pid;
  if (service !== 'watchdog') {
    // The worker winds down its own children. The server may be the child of a wrapper script.
    signal(service === 'worker' ? instance.pid : group, 'SIGTERM');
    signal(group, 'SIGCONT');
    if (await endsWithin(instance, graceMs)) return true;
  }
  signal(group, 'SIGKILL');
  return endsWithin(instance, KILL_WAIT_MS);
}

/** Ends a service and waits until it is gone. False when it was not running. */
export async function end(
  { home, stopGraceMs }: LocalOptions,
  service: Recorded,
  phase: 'ending' | 'stopped',
): Promise<boolean> {
  const record = readRecord(home, service);
  if (!record) return false;
  saveRecord(home, service, { ...record, phase });
  if (!isRunning(record)) return false;
  if (await endProcess(service, record, stopGraceMs)) return true;
  throw new QuintetError(
    `The ${service} (process ${record.pid}) does not end, even when killed.`,
    `Check the disk that holds ${home.root}.`,
  );
}
