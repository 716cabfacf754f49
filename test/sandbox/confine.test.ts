// The machine's real sandbox, around single commands.
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { Environment } from '../../src/domain/environment.js';
import { freePort } from '../../src/network/free-port.js';
import { runCommand } from '../../src/processes/run-command.js';
import { Supervisor } from '../../src/processes/supervisor.js';
import { confineWith } from '../../src/sandbox/confine.js';
import { findSandbox } from '../../src/sandbox/find-sandbox.js';
import type { Policy } from '../../src/sandbox/policy.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';
import { serve } from './support.js';

const { sandbox, fault } = await findSandbox(scratchEnv());
if (!sandbox) throw new Error(`These tests need a sandbox: ${fault}`);
const supervisor = new Supervisor(scratchDir());
atEnd(() => supervisor.close());

function setting(given: (home: string) => Partial<Policy> = () => ({}), extra: Environment = {}) {
  const env = scratchEnv(extra);
  const home = env.HOME!;
  const cwd = path.join(home, `hidden/it's "$odd" (here)`);
  mkdirSync(cwd, { recursive: true });
  const policy: Policy = {
    write: [cwd],
    read: [],
    hide: [`${home}/hidden`],
    sockets: [],
    guarded: [],
    hosts: [],
    anyPublicHost: false,
    ports: [],
    closed: [],
    ...given(home),
  };
  const confine = confineWith(sandbox!, policy);
  const run = (command: string, timeoutMs = 60_000) =>
    runCommand(
      { command, cwd, timeoutMs },
      { supervisor, env, confine, signal: new AbortController().signal },
    );
  return { home, cwd, run };
}

test('a command writes in its folder and a temporary one, and is told of the rest', async () => {
  const { home, cwd, run } = setting();
  writeFiles(home, { 'hidden/key': 'secret', 'open.txt': 'open', '.cache/.keep': '' });

  const result = await run(
    'echo a > mine && echo b > "$TMPDIR/t" && cat "$TMPDIR/t" ~/open.txt; cat ~/hidden/key; mkdir -p ~/.cache/tool/x; cat ~/none; exit 7',
  );

  expect(readFileSync(`${cwd}/mine`, 'utf8')).toBe('a\n');
  expect(result).toMatchObject({ exitCode: 7, output: expect.stringContaining('b\nopen') });
  expect(result.output).not.toContain('secret');
  expect(result.denials).toEqual([
    { kind: 'read', target: '~/hidden/key', allow: '~/hidden' },
    { kind: 'write', target: '~/.cache/tool', allow: '~/.cache/tool' },
  ]);
});

test('what a link leads to is hidden, under both names', async () => {
  const { home, run } = setting((at) => ({ hide: [`${at}/.aws`] }));
  writeFiles(home, { 'dotfiles/aws/credentials': 'secret' });
  symlinkSync('dotfiles/aws', `${home}/.aws`);

  const { output } = await run('cat ~/.aws/credentials ~/dotfiles/aws/credentials');

  expect(output).not.toContain('secret');
  expect(output.match(/credentials/g)).toHaveLength(2);
});

test('it reaches a named port, and is told of another that is in use', async () => {
  const [named, other, unused] = [await serve(), await serve(), await freePort()];
  const { run } = setting(() => ({ ports: [named.port] }));

  const result = await run(
    [named.url, other.url, `http://127.0.0.1:${unused}`].map((url) => `curl -sS ${url}`).join('; '),
  );

  expect([named.asked, other.asked]).toEqual([['/'], []]);
  const port = String(other.port);
  expect(result.denials).toEqual([{ kind: 'ports', target: port, allow: port }]);
});

test('a closed port stays closed though it is named', async () => {
  const { port, url, asked } = await serve();
  const closed = [{ host: '127.0.0.1', port }];
  const { run } = setting(() => ({ ports: [port], hosts: [`127.0.0.1:${port}`], closed }));

  const { denials } = await run(`curl -sS ${url}; curl -sS --noproxy '' ${url}`);

  expect(asked).toEqual([]);
  expect(denials).toEqual([{ kind: 'ports', target: String(port) }]);
});

test('the proxy passes on large answers from a named host, and refuses another in words', async () => {
  const { port, asked } = await serve(() => 'x'.repeat(5_000_000));
  const { run } = setting(() => ({ hosts: [`localhost:${port}`] }));
  const curl = `curl -sS --noproxy '' http://localhost:${port}`;

  const { output, denials } = await run(
    `${curl}/plain | wc -c; ${curl}/tunnel --proxytunnel | wc -c; curl -sS http://other.test/`,
  );

  expect(asked).toEqual(['/plain', '/tunnel']);
  expect(output).toMatch(
    /^ *5000000\n *5000000\nThe sandbox denied reaching other.test.*hosts: \[other.test\]/,
  );
  expect(denials).toEqual([{ kind: 'hosts', target: 'other.test', allow: 'other.test' }]);
});

test("the proxy goes through the user's own", async () => {
  const [office, host] = [await serve(() => 'by the office'), await serve()];
  const { run } = setting(() => ({ hosts: [`localhost:${host.port}`] }), {
    http_proxy: office.url,
  });

  const { output } = await run(`curl -sS --noproxy '' http://localhost:${host.port}/a`);

  expect([output, office.asked]).toEqual(['by the office', [`http://localhost:${host.port}/a`]]);
});

test('on Linux, two commands listen on one port at once', async () => {
  const { cwd, run } = setting();
  const listen = (name: string) =>
    run(`node -e "require('net').createServer().listen(4000, () => {
      fs.writeFileSync('${name}', '');
      setInterval(() => fs.existsSync('a') && fs.existsSync('b') && process.exit(), 20);
    })"`);

  const results = await Promise.all(['a', 'b'].map(listen));

  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  expect(existsSync(`${cwd}/b`)).toBe(true);
});

test('a command ends with its time, and so does a process that left it in every way', async () => {
  const { cwd, run } = setting();
  const escape = `(env -i setsid nohup flock lock sh -c 'touch held; sleep 600' >/dev/null 2>&1 &)`;

  const left = await run(`${escape}; until [ -e held ]; do sleep 0.02; done`);
  const late = await run('sleep 600', 200);

  expect([left.exitCode, late.timedOut, existsSync(`${cwd}/held`)]).toEqual([0, true, true]);
  await until('its lock is free', async () => (await run('flock -n lock true')).exitCode === 0);
});
