// A company's network on loopback: a certificate authority of its own, and a proxy.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net, { type AddressInfo } from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { execaSync } from 'execa';
import { atEnd, scratchDir, scratchEnv } from '../support/scratch.js';

const cwd = scratchDir();

function certify(name: string, more = ''): string {
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
  execaSync('openssl', args.trim().split(' '), { cwd, env: scratchEnv(), extendEnv: false });
  return path.join(cwd, `${name}.pem`);
}

export const AUTHORITY = certify('ca');
export const OTHER_AUTHORITY = certify('other');
const certificate = certify(
  'site',
  '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1',
);

async function listen(server: http.Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A site whose certificate only AUTHORITY vouches for. */
export async function secureSite(serve: http.RequestListener) {
  const key = readFileSync(path.join(cwd, 'site.key'));
  const server = https.createServer({ cert: readFileSync(certificate), key }, serve);
  const site = { url: `https://${await listen(server)}`, connections: 0 };
  server.on('connection', () => site.connections++);
  return site;
}

export const plainSite = async (serve: http.RequestListener) =>
  `http://${await listen(http.createServer(serve))}`;

/** A proxy that is out of order: it says `reply` to every call, and hangs up. */
export async function brokenProxy(reply: string) {
  const server = http.createServer();
  const broken = { address: await listen(server), calls: 0 };
  server.on('connect', (_request, client: net.Socket) => {
    broken.calls++;
    client.on('error', () => {}).end(reply);
  });
  return broken;
}

/** It leads only to this machine. With a `login`, it refuses those who lack it. */
export async function proxy(login?: string) {
  const asked: string[] = [];
  const admits = ({ headers }: http.IncomingMessage) =>
    !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  const server = http.createServer((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    request.resume();
    response.writeHead(admits(request) ? 200 : 407).end();
  });
  server.on('connect', (request: http.IncomingMessage, client: net.Socket) => {
    asked.push(`CONNECT ${request.url}`);
    client.on('error', () => {});
    atEnd(() => client.destroy());
    if (!admits(request)) return void client.end('HTTP/1.1 407 Who are you\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const site = net.connect(Number(request.url!.split(':').at(-1)), '127.0.0.1');
    pipeline(client, site, client, () => {});
  });
  return { address: await listen(server), asked };
}
