// A GitHub on loopback, for the repository acme/app. Every request and reply is checked against
// GitHub's own descriptions, and whatever breaks them fails the test.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach } from '@jest/globals';
import { git, makeRepo } from '../support/repo.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { type Json, replyProblems, requestProblems } from './description.js';
import { serveGit } from './git-server.js';
import { answerQuery } from './graphql.js';
import { NOT_FOUND, type Reply, ROUTES as ISSUE_ROUTES, Site } from './site.js';
import { WATCH_ROUTES } from './watch-routes.js';

export const TOKEN = 'ghp_StandIn0123456789';
/** Far below GitHub's 100, so that any list of three needs paging. */
const PAGE_SIZE = 2;
const HOURLY_LIMIT = 5000;
const ROUTES = { ...ISSUE_ROUTES, ...WATCH_ROUTES };

export interface Seen {
  route: string;
  params: Record<string, string>;
  body: Json;
}

/** Takes the place of the usual reply. `perform` makes the change, and gives that reply. */
export type Fault = (
  seen: Seen,
  perform: () => Reply,
) => Reply | undefined | Promise<Reply | undefined>;

export const outage: Reply = { status: 502, body: { message: 'Server Error' } };

export const rateLimit = (resetInSeconds: number): Reply => ({
  status: 403,
  body: { message: 'API rate limit exceeded for user ID 1.' },
  headers: {
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': String(Math.floor(Date.now() / 1000) + resetInSeconds),
  },
});

function match(method: string, pathname: string) {
  for (const route of Object.keys(ROUTES)) {
    const pattern = new RegExp(`^${route.replaceAll(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
    const groups = pattern.exec(`${method} ${pathname}`)?.groups;
    const decoded = Object.entries(groups ?? {}).map(([key, each]) => [
      key,
      decodeURIComponent(each),
    ]);
    if (groups) return { route, params: Object.fromEntries(decoded) as Seen['params'] };
  }
  throw new Error(`The stand-in has no ${method} ${pathname}`);
}

function paged(reply: Reply, url: URL): Reply {
  // CI's lists come inside an object.
  const key = ['statuses', 'check_runs'].find((name) => reply.body?.[name]);
  const all: unknown = key ? reply.body[key] : reply.body;
  if (!Array.isArray(all)) return reply;
  const page = Number(url.searchParams.get('page') ?? 1);
  url.searchParams.set('page', String(page + 1));
  const more = all.length > page * PAGE_SIZE;
  const part = all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const body = key ? { ...reply.body, [key]: part } : part;
  return { ...reply, body, headers: more ? { link: `<${url.href}>; rel="next"` } : {} };
}

export class StandIn {
  site!: Site;
  seen: Seen[] = [];
  fault: Fault | undefined;
  /** The requests that count against the hourly limit: all but those answered with 304. */
  counted = 0;
  private readonly violations: string[] = [];

  private constructor(readonly url: string) {}

  /** Call it at the top of a test file. */
  static async start(): Promise<StandIn> {
    const server = http.createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const standIn = new StandIn(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    server.on('request', (request, response) => {
      standIn.serve(request, response).catch((error: Error) => {
        standIn.violations.push(error.message);
        response.writeHead(400).end();
      });
    });
    afterEach(() => {
      standIn.fault = undefined;
      const found = standIn.violations.splice(0);
      if (found.length > 0) throw new Error(`Against GitHub's description:\n${found.join('\n')}`);
    });
    atEnd(() => server.close().closeAllConnections());
    return standIn;
  }

  get env() {
    return { GITHUB_API_URL: this.url, GH_TOKEN: TOKEN };
  }

  /** Starts afresh: an empty acme/app on a local bare remote, and a clone of it. */
  open(files?: Record<string, string>) {
    const repo = makeRepo(files);
    const bare = path.join(scratchDir(), 'app.git');
    git(repo, 'clone', '--bare', '.', bare);
    git(repo, 'remote', 'add', 'origin', `${this.url}/acme/app.git`);
    git(repo, 'config', `url.${bare}.insteadOf`, `${this.url}/acme/app.git`);
    this.site = new Site(this.url, bare);
    this.seen = [];
    this.counted = 0;
    return { repo, bare, site: this.site };
  }

  writes(): string[] {
    return this.seen.map(({ route }) => route).filter((route) => !/^GET|graphql/.test(route));
  }

  private async serve(request: http.IncomingMessage, response: http.ServerResponse) {
    const url = new URL(request.url!, this.url);
    if (url.pathname.startsWith('/acme/app.git/')) {
      return serveGit(this.site.bare, TOKEN, url, request, response);
    }
    if (url.pathname.startsWith('/logs/')) {
      const job = this.site.results.find(({ id }) => url.pathname === `/logs/${id}`);
      return void response.writeHead(200, { 'content-type': 'text/plain' }).end(job?.log);
    }
    const body: Json = JSON.parse((await text(request)) || 'null') ?? undefined;
    const { authorization } = request.headers;
    const reply = await this.replyTo(request.method!, url, body, authorization);
    const json = JSON.stringify(reply.body) ?? '';
    // These pages are shorter than was asked, so a client cannot tell that one is full.
    const hash = createHash('sha256').update(`${reply.headers?.link}${json}`);
    const etag = `W/"${hash.digest('hex')}"`;
    const isRead = request.method === 'GET' && reply.status === 200;
    const unchanged = isRead && request.headers['if-none-match'] === etag;
    if (!unchanged) this.counted++;
    response.writeHead(unchanged ? 304 : reply.status, {
      'x-ratelimit-limit': HOURLY_LIMIT,
      'x-ratelimit-remaining': Math.max(HOURLY_LIMIT - this.counted, 1),
      'x-ratelimit-reset': Math.floor(Date.now() / 1000) + 3600,
      ...(isRead && { etag }),
      ...(!unchanged && { 'content-type': 'application/json', ...reply.headers }),
    });
    response.end(unchanged ? undefined : json);
  }

  private async replyTo(
    method: string,
    url: URL,
    body: Json,
    authorization?: string,
  ): Promise<Reply> {
    if (url.pathname === '/graphql') {
      const seen = { route: 'POST /graphql', params: {}, body };
      this.seen.push(seen);
      const reply = { status: 200, body: await answerQuery(this.site, body, PAGE_SIZE) };
      return (await this.fault?.(seen, () => reply)) ?? reply;
    }
    const { route, params } = match(method, url.pathname);
    const seen = { route, body, params: { ...params, ...Object.fromEntries(url.searchParams) } };
    this.seen.push(seen);
    this.violations.push(...requestProblems(route, seen.params, body));

    const perform = (): Reply => {
      if (authorization && authorization !== `token ${TOKEN}`) {
        return { status: 401, body: { message: 'Bad credentials' } };
      }
      // It is private, so it does not exist for a stranger.
      const name = `${params.owner}/${params.repo}`;
      // A fork has branches, which are in the same bare remote, and nothing else.
      const isOfFork = name === this.site.fork?.name && /\{repo\}(\/branches\/.*)?$/.test(route);
      if (!authorization || !(name === 'acme/app' || isOfFork)) return NOT_FOUND;
      return paged(ROUTES[route]!(this.site, seen.params, body), url);
    };
    const reply = (await this.fault?.(seen, perform)) ?? perform();
    this.violations.push(...replyProblems(route, reply.status, reply.body));
    return reply;
  }
}
