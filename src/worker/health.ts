import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError, messageOf } from '../domain/errors.js';

/**
 * `/healthz` answers while the process does. `/readyz` answers 200 while `whyNotReady` gives null.
 */
export async function serveHealth(address: string, whyNotReady: () => Promise<string | null>) {
  const server = http.createServer((request, response) => {
    const reply = (status: number, text: string) =>
      response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
    if (request.url === '/healthz') reply(200, 'ok');
    else if (request.url !== '/readyz') reply(404, 'Ask for /healthz or /readyz.');
    else void whyNotReady().then((why) => reply(why ? 503 : 200, why ?? 'ok'));
  });
  const colon = address.lastIndexOf(':');
  server.listen(Number(address.slice(colon + 1)), address.slice(0, colon).replaceAll(/[[\]]/g, ''));
  await once(server, 'listening').catch((error: unknown) => {
    throw new InputError(
      `Cannot serve health at ${address}. (${messageOf(error)})`,
      'Choose another address.',
    );
  });
  const { port } = server.address() as AddressInfo;
  return { port, close: () => server.close().closeAllConnections() };
}
