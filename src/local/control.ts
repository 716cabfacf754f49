// Every change to a home's services, made by one command at a time.
import { chmodSync, mkdirSync } from 'node:fs';
import { InputError, messageOf } from '../domain/errors.js';
import type { Home } from '../store/home.js';
import { end } from './daemon.js';
import { isRunning } from './instance.js';
import { isHeld, withLock } from './lock.js';
import type { LocalOptions } from './options.js';
import {
  addressOf,
  failedServices,
  isWatched,
  readRecord,
  type Records,
  type Service,
  SERVICES,
  stateOf,
} from './records.js';
import { awaitServer, launchServer, lostPort, watchServer } from './server.js';
import { replaceWatchdog } from './watchdog.js';
import { keepWorker } from './worker.js';

type Server = Records['server'];

const ATTEMPTS = 3;

const lockOf = (home: Home) => home.path('services', 'lock');

function alone<T>({ home, onProgress }: LocalOptions, work: () => Promise<T>): Promise<T> {
  try {
    mkdirSync(home.root, { recursive: true, mode: 0o700 });
    chmodSync(home.root, 0o700);
  } catch (error) {
    throw new InputError(
      `${home.root} cannot be Quintet's home (${messageOf(error)}). Set QUINTET_HOME to a folder of your own.`,
    );
  }
  return withLock(
    lockOf(home),
    (pid) => onProgress?.(`Waiting for process ${pid}, which is starting or stopping the services`),
    work,
  );
}

/** Starts the server, and does `meanwhile` as soon as its address is known. `lasts` rejects if it fails. */
async function startBeside<T>(
  options: LocalOptions,
  meanwhile: (address: string, lasts: Promise<void>) => Promise<T>,
): Promise<[Server, T]> {
  for (let attempt = 1; ; attempt++) {
    const server = await launchServer(options);
    const ready = awaitServer(options, server);
    const over = new AbortController();
    const lasts = ready.then(() => watchServer(options.home, server, over.signal));
    const other = meanwhile(addressOf(server.ports), lasts).finally(() => over.abort());
    // All are waited for, so that none is still at work when the lock is released.
    const [started, lasted] = await Promise.allSettled([ready, lasts, other]);
    if (lasted.status === 'fulfilled') return [server, await other];
    const mayWork = started.status === 'fulfilled' || lostPort(options.home, server);
    if (attempt === ATTEMPTS || !mayWork) throw lasted.reason;
  }
}

async function repairServer(options: LocalOptions): Promise<Server> {
  const worker = readRecord(options.home, 'worker');
  const polled = worker && isRunning(worker) ? worker.address : undefined;
  const [server] = await startBeside(options, async (address, lasts) => {
    // A worker must not be left polling an address that is now another program's.
    if (polled && polled !== address) await keepWorker(options, address, lasts);
  });
  return server;
}

function repairBoth(options: LocalOptions): Promise<[Server, number]> {
  return startBeside(options, (address, lasts) => keepWorker(options, address, lasts));
}

/** A new worker gets a new watchdog, which would otherwise bring back another build's. */
function watched<T>(options: LocalOptions, repair: (options: LocalOptions) => Promise<T>) {
  const { home } = options;
  return alone(options, async () => {
    const before = readRecord(home, 'worker')?.pid;
    const result = await repair(options);
    if (readRecord(home, 'worker')?.pid !== before || !isWatched(home)) {
      await replaceWatchdog(options);
    }
    return result;
  });
}

export const startServer = (options: LocalOptions) => watched(options, repairServer);

/** Returns the server and the worker's pid. */
export const startBoth = (options: LocalOptions) => watched(options, repairBoth);

/** For the watchdog. False when a command has started or stopped them meanwhile. */
export function restartFailed(options: LocalOptions): Promise<boolean> {
  const { home } = options;
  return withLock(
    lockOf(home),
    () => {},
    async () => {
      const failed = failedServices(home);
      if (failed.length === 0 || readRecord(home, 'watchdog')?.phase === 'stopped') return false;
      await (failed.includes('worker') ? repairBoth : repairServer)(options);
      return true;
    },
  );
}

/** Waits for nobody: whoever holds the lock is about to start a watchdog, or to stop everything. */
export async function restoreWatchdog(options: LocalOptions): Promise<void> {
  const { home } = options;
  if (isHeld(lockOf(home))) return;
  await alone(options, async () => {
    const isWanted = stateOf(readRecord(home, 'server')) !== 'stopped';
    if (isWanted && !isWatched(home)) await replaceWatchdog(options);
  });
}

export function stopBoth(options: LocalOptions): Promise<Service[]> {
  return alone(options, async () => {
    await end(options, 'watchdog', 'stopped');
    const stopped: Service[] = [];
    for (const service of SERVICES) {
      if (await end(options, service, 'stopped')) stopped.push(service);
    }
    return stopped;
  });
}
