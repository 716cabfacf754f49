// A worker's identity says which process it is, so that its successor can tell whether it is dead.
import { hash } from 'node:crypto';
import os from 'node:os';
import { identify, isAlive } from '../processes/table.js';
import type { Home } from '../store/home.js';

function place(home: Home): string {
  return `${os.hostname()}:${hash('sha256', home.root).slice(0, 8)}`;
}

export function workerIdentity(home: Home): string {
  return `${process.pid}+${Math.round(identify(process.pid)?.started ?? 0)}@${place(home)}`;
}

/** True only for a worker of this home on this machine: of any other, nothing can be known. */
export function isDeadWorker(identity: string, home: Home): boolean {
  const [, pid, started, where] = /^(\d+)\+(\d+)@(.*)$/.exec(identity) ?? [];
  return where === place(home) && !isAlive({ pid: Number(pid), started: Number(started) });
}
