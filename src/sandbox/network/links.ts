// The servers that the worker runs for one confined process.
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rm } from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import type { Denial } from '../../domain/sandbox/denial.js';
import { mayAccess } from '../../store/files.js';
import type { NetworkRules } from '../policy.js';
import type { Address, Links } from '../sandbox.js';
import { connectTo, createProxy, join } from './proxy.js';

const LOOPBACK = ['127.0.0.1', '::1'];

export function openLinks(rules: NetworkRules, env: Environment, onDenial: (it: Denial) => void) {
  // No other sandbox sees this folder, and its path is short enough for a socket.
  const parent = mayAccess('/tmp', 'W_OK') ? '/tmp' : os.tmpdir();
  const dir = realpathSync(mkdtempSync(path.join(parent, 'quintet-sandbox-')));
  const servers: net.Server[] = [];
  const sockets = new Set<net.Socket>();

  async function serve(server: net.Server, at: Address): Promise<number> {
    servers.push(server);
    server.on('connection', (socket: net.Socket) => {
      sockets.add(socket);
      socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
    });
    await once(server.listen(at), 'listening');
    return (server.address() as Partial<net.AddressInfo>).port ?? 0;
  }

  const links: Links = {
    dir,
    proxy: (at) => serve(createProxy(rules, env, onDenial), at),
    async forward(at, port) {
      const server = net.createServer({ allowHalfOpen: true }, (inner) => {
        connectTo({ host: 'localhost', port, addresses: LOOPBACK }).then(
          (outer) => join(inner, outer),
          () => inner.destroy(),
        );
      });
      await serve(server, at);
    },
  };
  return {
    ...links,
    close(): void {
      for (const server of servers) server.close();
      for (const socket of sockets) socket.destroy();
      // The process could write here, and may have left what cannot be removed.
      rm(dir, { recursive: true, force: true }, () => {});
    },
  };
}
