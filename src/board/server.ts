// The board's web server: a prebuilt page, and an API on the client.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { explainError } from '../domain/render/explain-error.js';
import { type Quintet, StoppedError } from '../client/index.js';
import { codeOf, InputError, messageOf, QuintetError, withHint } from '../domain/errors.js';
import { inPackage } from '../domain/package.js';
import { AccessKeys, ownOriginOnly, strictHeaders } from './access.js';
import { createApi } from './api.js';
import { inFormWords } from './form-words.js';
import { Overviews } from './overview.js';
import type { Refusal } from './protocol.js';

const PAGE = inPackage('dist/board-page');
const NO_TOKEN = 'This needs the token. Open the address that `quintet board` printed.';

const bearerOf = (c: Context) => c.req.header('authorization')?.replace(/^Bearer /i, '');

function refuse(error: Error, c: Context): Response {
  const { text, field } = inFormWords(withHint(...explainError(error)));
  const refusal: Refusal = { error: text, field };
  const stopped = error instanceof StoppedError && !error.comesBack;
  if (stopped) return c.json({ ...refusal, stopped }, 503);
  if (error instanceof InputError) return c.json(refusal, 400);
  return c.json(refusal, error instanceof QuintetError ? 409 : 500);
}

function createApp(quintet: Quintet, keys: AccessKeys) {
  // Read once, so that an upgrade cannot leave an open page with half of another build.
  const files = new Map(
    readdirSync(PAGE).map((name) => [name, readFileSync(path.join(PAGE, name))]),
  );
  const page = String(files.get('index.html'));
  // Or the browser would learn of the script's shared parts only once it has the script.
  const link = [...files.keys()]
    .filter((name) => name.startsWith('chunk-'))
    .map((name) => `</static/${name}>; rel=modulepreload`)
    .join(', ');
  const overviews = new Overviews(quintet);
  const app = new Hono<{ Bindings: HttpBindings }>();

  app.use(strictHeaders, ownOriginOnly, (c, next) => {
    c.header('cache-control', 'no-store');
    return next();
  });

  // The page holds no data, so a refusal can be the page too: in a browser that has kept the token
  // it goes on, and in any other it says how to get in.
  app.get('/', (c) => {
    const { token, ticket } = c.req.query();
    const admitted = keys.isToken(token) || keys.isTicket(ticket);
    if (admitted) overviews.readAhead();
    return c.html(page, admitted ? 200 : 401, { link });
  });

  app.get('/static/:name', async (c, next) => {
    const name = c.req.param('name');
    const file = files.get(name);
    if (!file) return next();
    return c.body(file, 200, { 'content-type': getMimeType(name) ?? 'text/plain' });
  });

  app.post('/api/token', (c) =>
    keys.redeem(bearerOf(c)) ? c.json({ token: keys.token }) : c.json({ error: NO_TOKEN }, 401),
  );

  app.use(async (c, next) =>
    keys.isToken(bearerOf(c)) ? next() : c.json({ error: NO_TOKEN }, 401),
  );
  app.route('/api', createApi(quintet, overviews));
  app.notFound((c) =>
    c.json(
      { error: 'There is nothing at this address. Open the one that `quintet board` printed.' },
      404,
    ),
  );
  app.onError(refuse);
  return app;
}

/** Serves on loopback. Port 0 is any free one. */
export async function serveBoard(quintet: Quintet, port = 0) {
  // An agent must not get a token, to use after it has escaped its supervisor.
  quintet.machine.requirePerson();
  const keys = new AccessKeys();
  const listener = getRequestListener(createApp(quintet, keys).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const why = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new QuintetError(`The board cannot have port ${port}: ${why}.`, 'Choose another --port.');
  });

  const bound = server.address() as AddressInfo;
  const origin = `http://${bound.address}:${bound.port}`;
  return {
    /** The page's address, with the token. */
    url: `${origin}/?token=${keys.token}`,
    /** An address that works once, and soon. */
    ticketUrl: () => `${origin}/?ticket=${keys.issueTicket()}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
