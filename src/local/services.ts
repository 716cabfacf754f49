// A home's embedded Temporal server and background worker. Every command passes through here, so
// finding them up takes a few file reads, and the code that changes anything is loaded on demand.
import { existsSync } from 'node:fs';
import { QuintetError } from '../domain/errors.js';
import type { Home } from '../store/home.js';
import { buildOf, mayStay } from './build.js';
import { isRunning } from './instance.js';
import { trimLogs } from './logs.js';
import type { LocalOptions } from './options.js';
import {
  addressOf,
  DATABASE_FILE,
  httpUrlOf,
  isReady,
  type Launch,
  readRecord,
  type Records,
  type Service,
  uiUrlOf,
} from './records.js';

export type { LocalOptions };
export { trimLogs };

export interface ServerInfo {
  address: string;
  uiUrl: string;
  serverPid: number;
}

export interface ServicesInfo extends ServerInfo {
  workerPid: number;
}

/** `stopped`: never started, or stopped on purpose. `up` includes one that is still starting. */
export type ServiceState = 'up' | 'dead' | 'stopped';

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

/** Starts or repairs the server. A running worker follows it to a new address. */
export async function ensureServer(options: LocalOptions): Promise<ServerInfo> {
  const ready = readyServer(options.home);
  if (ready) return ready;
  if (options.passive) throw new StoppedError('Quintet is down. `quintet up` continues every run.');
  return infoOf(await (await control()).startServer(options));
}

/** Starts or repairs both, and replaces a worker of another build unless its version is later. */
export async function ensureServices(options: LocalOptions): Promise<ServicesInfo> {
  const build = buildOf(options);
  const server = readyServer(options.home);
  const worker = server && readRecord(options.home, 'worker');
  if (worker && worker.address === server.address && isReady(worker)) {
    if (await mayStay(worker.build, build)) return { ...server, workerPid: worker.pid };
  }
  const [started, workerPid] = await (await control()).startBoth(options);
  return { ...infoOf(started), workerPid };
}

/** Returns once both are gone, with those that were running. */
export async function stopServices(options: LocalOptions): Promise<{ stopped: Service[] }> {
  if (!existsSync(options.home.path('services'))) return { stopped: [] };
  return { stopped: await (await control()).stopBoth(options) };
}

function stateOf(record: Launch | undefined): ServiceState {
  if (record && isRunning(record)) return 'up';
  return !record || record.phase === 'stopped' ? 'stopped' : 'dead';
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
