// A home's embedded Temporal server and background worker. Every command passes through here, so
// finding them up takes a few file reads, and the code that changes anything is loaded on demand.
import { existsSync } from 'node:fs';
import { QuintetError } from '../domain/errors.js';
import { timeLimit } from '../domain/time-limit.js';
import type { Home } from '../store/home.js';
import { buildOf, mayKeepRunning } from './build.js';
import { crashOf } from './health/problems.js';
import { isRunning, signal } from './process/instance.js';
import { trimLogs } from './process/logs.js';
import { type LocalOptions, wantsWatchdog } from './options.js';
import { killIfHung, probe, SILENCE } from './health/probe.js';
import {
  addressOf,
  DATABASE_FILE,
  httpUrlOf,
  isReady,
  isWatched,
  readRecord,
  type Records,
  type Service,
  SERVICES,
  type ServiceState,
  stateOf,
  TITLES,
  uiUrlOf,
} from './records.js';

export type { LocalOptions };

export interface ServerInfo {
  address: string;
  uiUrl: string;
  serverPid: number;
}

export interface ServicesInfo extends ServerInfo {
  workerPid: number;
}

/** Addresses and pids are given for what is up. */
export interface Inspection extends Partial<ServicesInfo> {
  hasDatabase: boolean;
  server: ServiceState;
  worker: ServiceState;
  /** The server's HTTP API. */
  httpUrl?: string;
}

export class StoppedError extends QuintetError {
  override name = 'StoppedError';
  /** `comesBack`: it has died, and the watchdog will start it. */
  constructor(
    message?: string,
    readonly comesBack = false,
  ) {
    super(
      message ?? '',
      comesBack ? 'Try again in a minute.' : '`quintet up` continues every run.',
    );
  }
}

const control = () => import('./control.js');

function infoOf({ ports, pid }: Records['server']): ServerInfo {
  return { address: addressOf(ports), uiUrl: uiUrlOf(ports), serverPid: pid };
}

function readyServer(home: Home): ServerInfo | undefined {
  const server = readRecord(home, 'server');
  if (!server || !isReady(server)) return undefined;
  trimLogs(home);
  return infoOf(server);
}

/** Brings back a watchdog that is dead or suspended. It never fails: the services work without one. */
export async function ensureWatchdog(options: LocalOptions): Promise<void> {
  if (options.passive || !wantsWatchdog(options.env)) return;
  try {
    const watchdog = readRecord(options.home, 'watchdog');
    if (watchdog && isRunning(watchdog)) signal(-watchdog.pid, 'SIGCONT');
    else await (await control()).restoreWatchdog(options);
  } catch {
    // This process may not write in the home, or the disk is full. The next caller tries again.
  }
}

function refusalOf(home: Home): StoppedError {
  const crash = isWatched(home) && crashOf(home, 'server');
  if (crash) return new StoppedError(crash.text, true);
  return new StoppedError('Quintet is down.');
}

/** Starts or repairs the server. A running worker follows it to a new address. */
export async function ensureServer(options: LocalOptions): Promise<ServerInfo> {
  const ready = readyServer(options.home);
  if (ready) return ensureWatchdog(options).then(() => ready);
  if (options.passive) throw refusalOf(options.home);
  return infoOf(await (await control()).startServer(options));
}

/** Starts or repairs both, and replaces a worker of another build unless its version is later. */
export async function ensureServices(options: LocalOptions): Promise<ServicesInfo> {
  const build = buildOf(options);
  const server = readyServer(options.home);
  const worker = server && readRecord(options.home, 'worker');
  if (worker && worker.address === server.address && isReady(worker)) {
    if (await mayKeepRunning(worker.build, build)) {
      await ensureWatchdog(options);
      return { ...server, workerPid: worker.pid };
    }
  }
  const [started, workerPid] = await (await control()).startBoth(options);
  return { ...infoOf(started), workerPid };
}

const TIMEOUT_MS = 60_000;

/** Waits for each service to answer, and kills one that hangs, so that it can be started again. */
export async function killHungServices({ home, onProgress }: LocalOptions): Promise<void> {
  const timeout = timeLimit(TIMEOUT_MS);
  async function killHung(service: Service): Promise<void> {
    if ((await probe(home, service, timeout)) !== 'hung') return;
    onProgress?.(`${TITLES[service]} does not answer. Waiting up to ${SILENCE.fatal} s for it`);
    await killIfHung(home, service, timeout);
  }
  await Promise.all(SERVICES.map(killHung));
}

/** Returns once both are gone, with those that were running. */
export async function stopServices(options: LocalOptions): Promise<{ stopped: Service[] }> {
  if (!existsSync(options.home.path('services'))) return { stopped: [] };
  return { stopped: await (await control()).stopBoth(options) };
}

/** Changes nothing. */
export function inspectServices(home: Home): Inspection {
  const server = readRecord(home, 'server');
  const worker = readRecord(home, 'worker');
  const states = { server: stateOf(server), worker: stateOf(worker) };
  return {
    hasDatabase: existsSync(home.path(DATABASE_FILE)),
    ...states,
    ...(server &&
      states.server === 'up' && { ...infoOf(server), httpUrl: httpUrlOf(server.ports) }),
    ...(worker && states.worker === 'up' && { workerPid: worker.pid }),
  };
}
