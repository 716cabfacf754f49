// A real Gitea on loopback, for the tests and the crash test. It stands under a path behind a proxy,
// which sees and can spoil each request.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import pWaitFor from 'p-wait-for';

const START_PATIENCE_MS = 120_000;
export const PASSWORD = 'only-for-tests';
const SUB_PATH = '/tools/git';

const settings = (port, url) => `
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

export class Gitea {
  url = '';
  /** Leaves the proxy out, as a call that blocks this process must. */
  direct = '';
  /** @type {{ method: string, path: string, authorization?: string }[]} `path` is without the proxy's. */
  seen = [];
  /**
   * Hears of a request first. `lose` has it carried out, and then answers with an outage. A reply takes its place.
   * @type {((passed: Gitea['seen'][0]) => 'lose' | { status: number, headers?: object, body?: string } | undefined) | undefined}
   */
  fault;
  /** Hears of a request and its status once it has been carried out, and may resolve to `lose`. */
  beforeAnswer;
  #adminToken = '';
  #closers = [];

  constructor({ program, dir, env }) {
    this.program = program;
    this.dir = dir;
    this.env = { ...env, GITEA_WORK_DIR: dir, GOMAXPROCS: '2' };
  }

  /** Its administrator is `admin`. */
  async start(port) {
    const { program, dir, env } = this;
    const proxy = http.createServer((request, response) => this.#pass(request, response));
    // A test's git may block this process for longer than the default, and its next request would be reset.
    proxy.keepAliveTimeout = 0;
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    this.#closers.push(() => proxy.close().closeAllConnections());
    this.url = `http://127.0.0.1:${proxy.address().port}${SUB_PATH}`;
    this.direct = `http://127.0.0.1:${port}`;

    mkdirSync(`${dir}/custom/conf`, { recursive: true });
    writeFileSync(`${dir}/custom/conf/app.ini`, settings(port, this.url));
    const gitea = (...args) => execa(program, args, { env, extendEnv: false });
    await gitea('migrate');
    const admin = ['--username=admin', `--password=${PASSWORD}`, '--email=admin@example.com'];
    const flags = ['--admin', '--access-token', '--must-change-password=false'];
    const { stdout } = await gitea('admin', 'user', 'create', ...flags, ...admin);
    [this.#adminToken] = /\b[\da-f]{40}\b/.exec(stdout);

    const child = spawn(program, ['web'], { env, stdio: 'ignore' });
    const ended = once(child, 'exit');
    this.#closers.push(() => (child.kill('SIGKILL'), ended));
    const answers = () => {
      if (child.exitCode !== null) throw new Error(`Gitea ended with ${child.exitCode}.`);
      return this.api('GET', 'version').then(Boolean, () => false);
    };
    await pWaitFor(answers, { interval: 100, timeout: START_PATIENCE_MS });
  }

  async close() {
    for (const close of this.#closers.splice(0)) await close();
  }

  /** Where Gitea adopts a bare repository from. That is quicker than a push, whose hooks each start Gitea's program. */
  folderOf(repository) {
    return `${this.dir}/data/gitea-repositories/${repository}.git`;
  }

  /** A call as the user `as`, who is by default the administrator. */
  async api(method, path, body, as = 'admin') {
    const response = await fetch(`${this.direct}/api/v1/${path}`, {
      method,
      headers: {
        authorization: `token ${this.#adminToken}`,
        'content-type': 'application/json',
        sudo: as,
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  async addUser(username) {
    const email = `${username}@example.com`;
    const user = { username, email, password: PASSWORD, must_change_password: false };
    await this.api('POST', 'admin/users', user);
  }

  /** With the scopes that the manual asks for. */
  async tokenOf(user) {
    const scopes = ['write:repository', 'write:issue', 'read:organization'];
    const response = await fetch(`${this.direct}/api/v1/users/${user}/tokens`, {
      method: 'POST',
      headers: {
        authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({ name: crypto.randomUUID(), scopes }),
    });
    return (await response.json()).sha1;
  }

  #pass(request, response) {
    const { method, url, headers } = request;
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
    async function answerWith(answer, ask) {
      const body = await buffer(answer);
      const fate = fault ?? (await ask?.(passed, answer.statusCode));
      if (fate === 'lose') response.writeHead(502).end();
      else response.writeHead(answer.statusCode, answer.headers).end(body);
    }
    const onward = http.request(`${this.direct}${passed.path}`, { method, headers }, (answer) => {
      answerWith(answer, this.beforeAnswer).catch(() => response.destroy());
    });
    request.pipe(onward.on('error', () => response.destroy()));
  }
}
