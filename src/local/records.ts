// What a home knows about its services. Anyone reads these; only the lock's holder writes them.
import { existsSync, statSync } from 'node:fs';
import { readJson, writeJson } from '../store/files.js';
import type { Home } from '../store/home.js';
import type { Build } from './build.js';
import { type Instance, isRunning } from './process/instance.js';

export const LOOPBACK = '127.0.0.1';

/** Relative to the home, which is the server's working directory. */
export const DATABASE_FILE = 'server/state.db';

export interface Launch extends Instance {
  /**
   * What was last asked of the process, which may have died since. `ending` precedes a restart;
   * `stopped` is a person's wish.
   */
  phase: 'starting' | 'ready' | 'ending' | 'stopped';
  /** Milliseconds since the epoch. */
  launchedAt: number;
  /** Where its output begins in the log. */
  logOffset: number;
  /** A copy of a home has another path and another inode. A moved or linked one keeps the inode. */
  home: { root: string; inode: number };
}

export interface Ports {
  grpc: number;
  http: number;
  ui: number;
}

export interface Records {
  server: Launch & { ports: Ports; program?: string };
  worker: Launch & { address: string; build: Build; healthUrl?: string };
  watchdog: Launch;
}

/** In the order for stopping: the worker needs the server to hand back its work. */
export const SERVICES = ['worker', 'server'] as const;

export type Service = (typeof SERVICES)[number];
export type Recorded = keyof Records;

export const TITLES = { server: 'The Temporal server', worker: 'The worker' };

const fileOf = (home: Home, service: Recorded) => home.path('services', `${service}.json`);

export function readRecord<S extends Recorded>(home: Home, service: S): Records[S] | undefined {
  // A home that cannot be read has no services. Starting them says what is wrong with it.
  const file = fileOf(home, service);
  const record = existsSync(file) ? readJson<Records[S]>(file) : undefined;
  if (!record) return undefined;
  const isOwn = record.home.root === home.root || record.home.inode === statSync(home.root).ino;
  return isOwn ? record : undefined;
}

export function saveRecord<S extends Recorded>(home: Home, service: S, record: Records[S]): void {
  writeJson(fileOf(home, service), record);
}

export function isReady(record: Launch): boolean {
  return record.phase === 'ready' && isRunning(record);
}

/** `stopped`: never started, or stopped on purpose. `up` includes one that is still starting. */
export type ServiceState = 'up' | 'dead' | 'stopped';

export function stateOf(record: Launch | undefined): ServiceState {
  if (record && isRunning(record)) return 'up';
  return !record || record.phase === 'stopped' ? 'stopped' : 'dead';
}

/** Those that should be ready and are not. A command may be starting them. */
export function failedServices(home: Home): Service[] {
  return SERVICES.filter((service) => {
    const record = readRecord(home, service);
    return record && record.phase !== 'stopped' && !isReady(record);
  });
}

export const isWatched = (home: Home) => stateOf(readRecord(home, 'watchdog')) === 'up';

export const addressOf = (ports: Ports) => `${LOOPBACK}:${ports.grpc}`;
export const uiUrlOf = (ports: Ports) => `http://${LOOPBACK}:${ports.ui}`;
export const httpUrlOf = (ports: Ports) => `http://${LOOPBACK}:${ports.http}`;
