// Every change to a home's services, made by one command at a time.
import { chmodSync } from 'node:fs';
import { InputError, messageOf } from '../domain/errors.js';
import { makePrivateDir } from '../store/files.js';
import type { Home } from '../store/home.js';
import { refreshScript } from './login/script.js';
import { end } from './process/daemon.js';
import { isRunning } from './process/instance.js';
import { isHeld, withLock } from './process/lock.js';
import type { LocalOptions } from './options.js';
import {
  addressOf,
  failedServices,
  isWatched,
  readRecord,
  type Service,
  SERVICES,
  stateOf,
} from './records.js';
import { awaitServer, launchServer, lostPort, type Server, watchServer } from './server/server.js';
import { replaceWatchdog } from './watchdog.js';
import { ensureWorker } from './worker.js';

const ATTEMPTS = 3;

const lockOf = (home: Home) => home.path('services', 'lock');

function withServicesLock<T>(
  { home, onProgress }: LocalOptions,
  work: () => Promise<T>,
): Promise<T> {
  try {
    makePrivateDir(home.root);
    chmodSync(home.root, 0o700);
  } catch (error) {
    throw new InputError(
      `${home.root} cannot be Quintet's home (${messageOf(error)}).`,
      'Set QUINTET_HOME to a folder of your own.',
    );
  }
  return withLock(lockOf(home), work, (pid) =>
    onProgress?.(`Waiting for process ${pid}, which is starting or stopping the services`),
  );
}

/** Starts the server, and does `meanwhile` once its address is known. `serverLasts` rejects if it fails. */
async function startServerWith<T>(
  options: LocalOptions,
  meanwhile: (address: string, serverLasts: Promise<void>) => Promise<T>,
): Promise<[Server, T]> {
  for (let attempt = 1; ; attempt++) {
    const server = await launchServer(options);
    const ready = awaitServer(options, server);
    const finished = new AbortController();
    const serverLasts = ready.then(() => watchServer(options.home, server, finished.signal));
    const other = meanwhile(addressOf(server.ports), serverLasts).finally(() => finished.abort());
    // All are waited for, so that none is still at work when the lock is released.
    const [started, lasted] = await Promise.allSettled([ready, serverLasts, other]);
    if (lasted.status === 'fulfilled') return [server, await other];
    const mayWork = started.status === 'fulfilled' || lostPort(options.home, server);
    if (attempt === ATTEMPTS || !mayWork) throw lasted.reason;
  }
}

async function repairServer(options: LocalOptions): Promise<Server> {
  const worker = readRecord(options.home, 'worker');
  const polled = worker && isRunning(worker) ? worker.address : undefined;
  const [server] = await startServerWith(options, async (address, serverLasts) => {
    // A worker must not be left polling an address that is now another program's.
    if (polled && polled !== address) await ensureWorker(options, address, serverLasts);
  });
  return server;
}

function repairBoth(options: LocalOptions): Promise<[Server, number]> {
  return startServerWith(options, (address, serverLasts) =>
    ensureWorker(options, address, serverLasts),
  );
}

/** A new worker gets a new watchdog, which would otherwise bring back another build's. */
function repairAndWatch<T>(options: LocalOptions, repair: (options: LocalOptions) => Promise<T>) {
  const { home } = options;
  return withServicesLock(options, async () => {
    const before = readRecord(home, 'worker')?.pid;
    const result = await repair(options);
    const isNew = readRecord(home, 'worker')?.pid !== before;
    if (isNew || !isWatched(home)) await replaceWatchdog(options);
    if (isNew) refreshScript(options);
    return result;
  });
}

export const startServer = (options: LocalOptions) => repairAndWatch(options, repairServer);

/** Returns the server and the worker's pid. */
export const startBoth = (options: LocalOptions) => repairAndWatch(options, repairBoth);

/** For the watchdog. False when a command has started or stopped them meanwhile. */
export function restartFailed(options: LocalOptions): Promise<boolean> {
  const { home } = options;
  return withLock(lockOf(home), async () => {
    const failed = failedServices(home);
    if (failed.length === 0 || readRecord(home, 'watchdog')?.phase === 'stopped') return false;
    await (failed.includes('worker') ? repairBoth : repairServer)(options);
    return true;
  });
}

/** Does not wait for the lock: whoever holds it is about to start a watchdog, or to stop everything. */
export async function restoreWatchdog(options: LocalOptions): Promise<void> {
  const { home } = options;
  if (isHeld(lockOf(home))) return;
  await withServicesLock(options, async () => {
    const isWanted = stateOf(readRecord(home, 'server')) !== 'stopped';
    if (isWanted && !isWatched(home)) await replaceWatchdog(options);
  });
}

export function stopBoth(options: LocalOptions): Promise<Service[]> {
  return withServicesLock(options, async () => {
    await end(options, 'watchdog', 'stopped');
    const stopped: Service[] = [];
    for (const service of SERVICES) {
      if (await end(options, service, 'stopped')) stopped.push(service);
    }
    return stopped;
  });
}
