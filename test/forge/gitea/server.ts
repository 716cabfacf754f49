// A real Gitea on loopback. It stands under a path behind a proxy, which sees and can spoil each request.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { execa } from 'execa';
import which from 'which';
import { freePort } from '../../../src/network/free-port.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../../support/scratch.js';
import type { Json } from '../description.js';

export const GITEA = which.sync('gitea', { nothrow: true });
if (!GITEA && process.env.CI === 'true') throw new Error('CI must have gitea on PATH.');

export const PASSWORD = 'only-for-tests';
const SUB_PATH = '/tools/git';

const settings = (port: number, url: string) => `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
; So that any list of three needs paging.
MAX_RESPONSE_ITEMS = 2
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
BATCH_LENGTH = 1
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Fatal
`;

export interface Passed {
  method: string;
  /** From `/api/v1` on, or from the owner on for git and pages. */
  path: string;
  authorization?: string;
}

/** `lose` has the request carried out, and then answers with an outage. A reply takes its place. */
type Fault = 'lose' | { status: number; headers?: Record<string, string>; body?: string };

export class GiteaServer {
  seen: Passed[] = [];
  fault: ((passed: Passed) => Fault | undefined) | undefined;
  readonly dir = scratchDir();
  private adminToken = '';

  /** `direct` leaves the proxy out, as a call that blocks this process must. */
  private constructor(
    readonly url: string,
    readonly direct: string,
  ) {}

  /** It ends with the test file. Its administrator is `admin`. */
  static async start(): Promise<GiteaServer> {
    const proxy = http.createServer().listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    atEnd(() => proxy.close().closeAllConnections());
    const port = await freePort();
    const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}${SUB_PATH}`;
    const server = new GiteaServer(url, `http://127.0.0.1:${port}`);
    proxy.on('request', (request, response) => server.pass(request, response));

    const dir = writeFiles(server.dir, { 'custom/conf/app.ini': settings(port, url) });
    const env = scratchEnv({ GITEA_WORK_DIR: dir, GOMAXPROCS: '2' });
    const gitea = (...args: string[]) => execa(GITEA!, args, { env, extendEnv: false });
    await gitea('migrate');
    const { stdout } = await gitea(
      'admin',
      'user',
      'create',
      '--admin',
      '--access-token',
      '--must-change-password=false',
      '--username',
      'admin',
      '--password',
      PASSWORD,
      '--email',
      'admin@example.com',
    );
    server.adminToken = /\b[\da-f]{40}\b/.exec(stdout)![0];

    const child = spawn(GITEA!, ['web'], { env, stdio: 'ignore' });
    const ended = once(child, 'exit');
    atEnd(() => (child.kill('SIGKILL'), ended));
    await until('Gitea answers', () => {
      if (child.exitCode !== null) throw new Error(`Gitea ended with ${child.exitCode}.`);
      return server.api('GET', 'version').then(Boolean, () => false);
    });
    return server;
  }

  /** A call as the user `as`, who is by default the administrator. */
  async api(method: string, path: string, body?: object, as = 'admin'): Promise<Json> {
    const response = await fetch(`${this.direct}/api/v1/${path}`, {
      method,
      headers: {
        authorization: `token ${this.adminToken}`,
        'content-type': 'application/json',
        sudo: as,
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  async addUser(username: string): Promise<void> {
    const email = `${username}@example.com`;
    const user = { username, email, password: PASSWORD, must_change_password: false };
    await this.api('POST', 'admin/users', user);
  }

  /** With the scopes that the manual asks for. */
  async tokenOf(user: string): Promise<string> {
    const scopes = ['write:repository', 'write:issue', 'read:organization'];
    const response = await fetch(`${this.direct}/api/v1/users/${user}/tokens`, {
      method: 'POST',
      headers: {
        authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({ name: crypto.randomUUID(), scopes }),
    });
    return ((await response.json()) as Json).sha1;
  }

  /** Sends a form of the web page, for what the API cannot do. */
  async submit(user: string, path: string, fields: Record<string, string>): Promise<void> {
    const cookies = new Map<string, string>();
    const send = async (to: string, form?: Record<string, string>) => {
      const response = await fetch(`${this.direct}/${to}`, {
        redirect: 'manual',
        headers: { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') },
        ...(form && {
          method: 'POST',
          body: new URLSearchParams({ ...form, _csrf: cookies.get('_csrf') ?? '' }),
        }),
      });
      const text = await response.text();
      if (response.status >= 400) {
        throw new Error(`${to}: ${response.status} ${text.slice(0, 200)}`);
      }
      for (const cookie of response.headers.getSetCookie()) {
        const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie)!;
        cookies.set(name!, decodeURIComponent(value!));
      }
    };
    await send('user/login', { user_name: user, password: PASSWORD });
    await send('user/settings');
    await send(path, fields);
  }

  gitUrl(user: string, repo = 'acme/app'): string {
    return `${this.direct.replace('//', `//${user}:${PASSWORD}@`)}/${repo}.git`;
  }

  private pass(request: http.IncomingMessage, response: http.ServerResponse): void {
    const { method = 'GET', url = '', headers } = request;
    if (!url.startsWith(`${SUB_PATH}/`)) return void response.writeHead(404).end();
    const passed = {
      method,
      path: url.slice(SUB_PATH.length),
      authorization: headers.authorization,
    };
    this.seen.push(passed);
    const fault = this.fault?.(passed);
    if (typeof fault === 'object') {
      return void response.writeHead(fault.status, fault.headers).end(fault.body);
    }
    const onward = http.request(`${this.direct}${passed.path}`, { method, headers }, (answer) => {
      if (fault === 'lose') answer.resume().on('end', () => response.writeHead(502).end());
      else answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    });
    request.pipe(onward.on('error', () => response.destroy()));
  }
}
