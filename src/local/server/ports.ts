import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, isFree } from '../../network/free-port.js';
import { POLL_MS } from '../process/daemon.js';
import type { Ports } from '../records.js';

// A killed server holds its ports for a moment after it has left the process table.
const RELEASE_MS = 1000;

/** Three free loopback ports, each the same as last time where it can be. */
export async function choosePorts(last: Ports | undefined): Promise<Ports> {
  const deadline = performance.now() + RELEASE_MS;
  const taken = new Set(last && [last.grpc, last.http, last.ui]);

  async function choose(wanted: number | undefined): Promise<number> {
    while (wanted !== undefined) {
      if (await isFree(wanted)) return wanted;
      if (performance.now() > deadline) break;
      await sleep(POLL_MS);
    }
    return freePort(taken);
  }

  return {
    grpc: await choose(last?.grpc),
    http: await choose(last?.http),
    ui: await choose(last?.ui),
  };
}
