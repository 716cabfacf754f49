// Every change to a home's services, made by one command at a time.
import { chmodSync, mkdirSync } from 'node:fs';
import { InputError, messageOf } from '../domain/errors.js';
import { end } from './daemon.js';
import { isRunning } from './instance.js';
import { withLock } from './lock.js';
import type { LocalOptions } from './options.js';
import { addressOf, readRecord, type Records, type Service } from './records.js';
import { awaitServer, launchServer, lostPort, watchServer } from './server.js';
import { keepWorker } from './worker.js';

type Server = Records['server'];

const ATTEMPTS = 3;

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
    home.path('services', 'lock'),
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

export async function startServer(options: LocalOptions): Promise<Server> {
  const [server] = await alone(options, () => {
    const worker = readRecord(options.home, 'worker');
    const polled = worker && isRunning(worker) ? worker.address : undefined;
    return startBeside(options, async (address, lasts) => {
      // A worker must not be left polling an address that is now another program's.
      if (polled && polled !== address) await keepWorker(options, address, lasts);
    });
  });
  return server;
}

/** Returns the server and the worker's pid. */
export function startBoth(options: LocalOptions): Promise<[Server, number]> {
  return alone(options, () =>
    startBeside(options, (address, lasts) => keepWorker(options, address, lasts)),
  );
}

export function stopBoth(options: LocalOptions): Promise<Service[]> {
  return alone(options, async () => {
    const stopped: Service[] = [];
    // The worker goes first: it needs the server to hand back its work.
    for (const service of ['worker', 'server'] as const) {
      if (await end(options, service, 'stopped')) stopped.push(service);
    }
    return stopped;
  });
}
