// The HTTP proxy through which a confined process reaches hosts. It connects to the very addresses
// that it has judged, or hands the name to the user's own proxy.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import os from 'node:os';
import type { Duplex } from 'node:stream';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { proxyFor } from '../../domain/network.js';
import { type Denial, explainDenials } from '../../domain/sandbox/denial.js';
import type { Endpoint, NetworkRules } from '../policy.js';
import { denialOf, type Destination, endpointOf, type Machine, mayResolve } from './reach.js';

class Denied extends Error {}

async function resolve(endpoint: Endpoint): Promise<Destination> {
  const found = await lookup(endpoint.host, { all: true }).catch(() => []);
  return { ...endpoint, addresses: found.map(({ address }) => address) };
}

async function thisMachine({ closed }: NetworkRules): Promise<Machine> {
  const interfaces = Object.values(os.networkInterfaces()).flatMap((each) => each ?? []);
  return {
    addresses: interfaces.map(({ address }) => address),
    closed: await Promise.all(closed.map(resolve)),
  };
}

/** For a page that an agent's own program fetches. Undefined when it is on the public web. */
export async function whyNotPublic(address: string, closed: Endpoint[]) {
  if (!URL.canParse(address)) return 'That is no web address.';
  const rules = { hosts: [], anyPublicHost: true, ports: [], closed };
  const to = await resolve(endpointOf(new URL(address)));
  const denial = denialOf(rules, to, await thisMachine(rules));
  return (
    denial &&
    `${to.host} is this machine or on a private network. Only public pages can be fetched.`
  );
}

/** Tries each address, as a client would. */
export async function connectTo({ host, port, addresses }: Destination): Promise<net.Socket> {
  if (addresses.length === 0) throw new Error(`${host} has no address.`);
  const all = addresses.map((address) => ({ address, family: net.isIP(address) }));
  const socket = net.connect({
    host,
    port,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, answer) => answer(null, all),
  });
  await once(socket, 'connect');
  return socket;
}

/** Joins two connections, until either breaks or both have ended. */
export function join(inner: Duplex, outer: Duplex): void {
  if (inner.destroyed) return void outer.destroy();
  inner.on('close', () => outer.destroy());
  outer.on('error', () => inner.destroy());
  inner.pipe(outer).pipe(inner);
}

type Request = { method?: string; path: string; headers: http.OutgoingHttpHeaders };

function askProxy(proxy: URL, request: Request): http.ClientRequest {
  const login = decodeURIComponent(`${proxy.username}:${proxy.password}`);
  const signed = proxy.username && {
    'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}`,
  };
  const options = { ...request, agent: false, headers: { ...request.headers, ...signed } };
  return (proxy.protocol === 'https:' ? https : http).request(proxy.origin, options);
}

async function tunnelThrough(proxy: URL, authority: string): Promise<Duplex> {
  const request = askProxy(proxy, {
    method: 'CONNECT',
    path: authority,
    headers: { host: authority },
  });
  const [{ statusCode }, socket, early] = (await once(request.end(), 'connect')) as [
    http.IncomingMessage,
    Duplex,
    Buffer,
  ];
  socket.unshift(early);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy at ${proxy.host} answered ${statusCode}.`);
}

/** `env` names the user's own proxy, if there is one. */
export function createProxy(rules: NetworkRules, env: Environment, onDenial: (it: Denial) => void) {
  let machine: Promise<Machine> | undefined;

  async function admit(url: URL): Promise<Destination> {
    const endpoint = endpointOf(url);
    const to = mayResolve(rules, endpoint)
      ? await resolve(endpoint)
      : { ...endpoint, addresses: [] };
    const denial = denialOf(rules, to, await (machine ??= thisMachine(rules)));
    if (!denial) return to;
    onDenial(denial);
    throw new Denied(explainDenials([denial]));
  }

  const refusalFor = (error: unknown) => ({
    status: error instanceof Denied ? 403 : 502,
    reason: error instanceof Denied ? "Denied by Quintet's sandbox" : 'Bad Gateway',
    text: `${messageOf(error)}\n`,
  });

  async function tunnel(
    { url: authority = '' }: http.IncomingMessage,
    inner: Duplex,
    head: Buffer,
  ) {
    const url = new URL(`https://${authority}`);
    const to = await admit(url);
    const proxy = proxyFor(url, env);
    const outer = await (proxy
      ? tunnelThrough(proxy, `${url.hostname}:${to.port}`)
      : connectTo(to));
    inner.write('HTTP/1.1 200 Connection established\r\n\r\n');
    outer.write(head);
    join(inner, outer);
  }

  async function pass(request: http.IncomingMessage, response: http.ServerResponse) {
    const url = new URL(request.url ?? '');
    if (url.protocol !== 'http:') throw new Error('Use CONNECT for anything but http.');
    const to = await admit(url);
    const kept = Object.entries(request.headers).filter(([name]) => !name.startsWith('proxy-'));
    const headers = { ...Object.fromEntries(kept), host: url.host, connection: 'close' };
    const { method } = request;
    const proxy = proxyFor(url, env);
    const socket = proxy ? undefined : await connectTo(to);
    const outer = proxy
      ? askProxy(proxy, { method, headers, path: url.href })
      : http.request(url, { method, headers, createConnection: () => socket });
    response.on('close', () => outer.destroy());
    outer.on('error', () => response.headersSent && response.destroy());
    const [answer] = (await once(request.pipe(outer), 'response')) as [http.IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
    answer.on('error', () => response.destroy()).pipe(response);
  }

  return http
    .createServer({ requestTimeout: 0 }, (request, response) => {
      pass(request, response).catch((error: unknown) => {
        const { status, reason, text } = refusalFor(error);
        if (response.headersSent) response.destroy();
        else response.writeHead(status, reason).end(text);
      });
    })
    .on('connect', (request: http.IncomingMessage, inner: Duplex, head: Buffer) => {
      tunnel(request, inner, head).catch((error: unknown) => {
        const { status, reason, text } = refusalFor(error);
        const length = `content-length: ${Buffer.byteLength(text)}`;
        inner.end(`HTTP/1.1 ${status} ${reason}\r\n${length}\r\nconnection: close\r\n\r\n${text}`);
      });
    });
}
