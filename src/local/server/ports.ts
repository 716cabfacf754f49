import { randomInt } from 'node:crypto';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../domain/errors.js';
import { POLL_MS } from '../process/daemon.js';
import { LOOPBACK, type Ports } from '../records.js';

// Below the range that systems hand out by themselves, so a port stays free while its server is down.
const FIRST_PORT = 12_000;
const END_PORT = 32_768;

// A killed server holds its ports for a moment after it has left the process table.
const RELEASE_MS = 1000;

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = net.createServer((socket) => socket.destroy());
    probe.once('error', (error) =>
      codeOf(error) === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    probe.listen({ host: LOOPBACK, port, exclusive: true }, () => probe.close(() => resolve(true)));
  });
}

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
    for (;;) {
      const port = randomInt(FIRST_PORT, END_PORT);
      if (taken.has(port)) continue;
      taken.add(port);
      if (await isFree(port)) return port;
    }
  }

  return {
    grpc: await choose(last?.grpc),
    http: await choose(last?.http),
    ui: await choose(last?.ui),
  };
}
