import { randomInt } from 'node:crypto';
import net from 'node:net';
import { codeOf } from '../domain/errors.js';

// Below the range that systems hand out by themselves, so a port stays free while its server is down.
const FIRST_PORT = 12_000;
const END_PORT = 32_768;

/** On the loopback. */
export function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = net.createServer((socket) => socket.destroy());
    probe.once('error', (error) =>
      codeOf(error) === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    probe.listen({ host: '127.0.0.1', port, exclusive: true }, () =>
      probe.close(() => resolve(true)),
    );
  });
}

/** Adds to `taken` each port that it tries. */
export async function freePort(taken = new Set<number>()): Promise<number> {
  for (;;) {
    const port = randomInt(FIRST_PORT, END_PORT);
    if (taken.has(port)) continue;
    taken.add(port);
    if (await isFree(port)) return port;
  }
}
