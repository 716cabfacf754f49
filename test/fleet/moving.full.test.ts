import { existsSync, readdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import type { Quintet } from '../../src/client/index.js';
import { secureSite } from '../network/office.js';
import { Cluster, type Host, makeRemote } from '../support/cluster.js';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { standing } from '../support/world.js';

const cluster = new Cluster();
let client: Quintet;
beforeAll(async () => {
  await cluster.start();
  ({ client } = cluster.world);
});

const hosts: Host[] = [];
async function host(...args: Parameters<Cluster['host']>): Promise<Host> {
  hosts.push(await cluster.host(...args));
  return hosts.at(-1)!;
}
afterEach(() => Promise.all(hosts.splice(0).map((each) => each.end('SIGTERM'))));

const cli = async (...args: string[]) => (await cluster.world.cli(args)).stdout;

describe('a turn that is cut short', () => {
  const script = {
    implementer: [
      { sh: 'echo half > half.txt; touch empty; echo so far so good', holdUntil: 'never' },
      { sh: 'cat half.txt > change.txt' },
    ],
    reviewer: [{ sh: 'cp "$ATTACHED" "$STAGE/attached"' }],
  };

  test('by SIGTERM is handed over with its files, and the client reads it all from afar', async () => {
    const remote = makeRemote({ 'README.md': 'Hello', '.gitignore': 'built\n' });
    const first = await host();
    const task = `Add a file. ${'Details. '.repeat(2000)}The end.`;
    const config = { setup: 'touch built', checks: [{ name: 'test', run: 'test -e built' }] };
    const attach = [{ name: 'crash.log', bytes: Buffer.from('the trace') }];
    const run = await cluster.run(remote.url, { script, config, request: { task, attach } });
    const { pid, cwd } = await run.agent.called('implementer');
    await until('it has written', () => existsSync(path.join(cwd, 'empty')));
    await expect(client.takeOver(run.id, async () => true)).rejects.toThrow(`host ${first.name}`);

    const second = await host();
    expect(await first.end('SIGTERM')).toBe(0);
    expect(() => process.kill(pid, 0)).toThrow('ESRCH');
    await first.destroy();
    const status = await run.wait();

    expect(status).toMatchObject({ state: 'done', host: second.name, worktree: null });
    expect(run.agent.roles()).toEqual([
      'explorer',
      'planner',
      'implementer',
      'implementer',
      'reviewer',
    ]);
    expect(run.agent.calls('implementer')[1]!.conversation).toBeNull();
    expect(run.agent.prompt('implementer', 1)).toContain('The end.');
    expect(run.agent.read('attached')).toBe('the trace');
    expect(await run.story()).toContain(`${first.name} is gone`);
    await second.destroy();

    expect(await cli('logs', run.id)).toMatch(/so far so good[^]*git commit/);
    expect((await cli('diff', run.id)).match(/^\+\+\+ .*|^\+half/gm)).toEqual([
      '+++ b/change.txt',
      '+half',
      '+++ b/half.txt',
      '+half',
    ]);
    expect(await cli('show', run.id)).toContain('Write change.txt.');
    const clone = makeRepo();
    const [, fetch = ''] = /git (fetch .*)/.exec(await cli('status', run.id)) ?? [];
    git(clone, ...fetch.split(' '));
    expect(git(clone, 'ls-tree', '--name-only', status.branch).split('\n')).toEqual([
      '.gitignore',
      'README.md',
      'change.txt',
      'half.txt',
    ]);
  });

  test('by a restart on the same disk goes on in the same conversation', async () => {
    const first = await host();
    const run = await cluster.run(makeRemote().url, { script });
    await run.agent.called('implementer');
    await first.end('SIGTERM');
    await host([], { home: first.home });

    expect(await run.wait()).toMatchObject({ state: 'done', host: first.name });
    expect(run.agent.calls('implementer')[1]!.conversation).toBe('implementer-1');
  });

  test('by the loss of its host goes on from the checkpoint taken in mid-turn, with its whole tree', async () => {
    const remote = makeRemote();
    const first = await host();
    const run = await cluster.run(remote.url, {
      config: { limits: { checkpoint: '2s' } },
      graph: [
        { key: 'a' },
        { key: 'b', after: ['a'] },
        { key: 'c', after: ['a'], stopConditions: ['Careful'] },
      ],
      script: {
        'b/implementer': [
          {
            sh: 'mkdir b; echo half > b/half',
            tools: [['message_teammate', { to: 'lead', text: 'Mind the gap.' }]],
            holdUntil: 'never',
          },
          { sh: 'cat a/file b/half > b/file' },
        ],
      },
    });
    await run.agent.called('c/reviewer');
    await until('c is idle', async () => (await client.status(`${run.id}.c`)).state === 'waiting');
    await run.agent.called('b/implementer');
    await until('the message is saved', () =>
      remote.git('ls-tree', '-r', `refs/quintet/${run.id}/state`).includes('mail/'),
    );
    await until('the client sees the work so far', async () =>
      (await cli('diff', `${run.id}.b`)).includes('+half'),
    );

    await Promise.all([host(), host()]);
    first.signal('SIGSTOP');
    await run.agent.called('b/implementer', 2);
    // The old host is back, and would serve a sub-issue that had not heard of the move.
    first.signal('SIGCONT');
    await client.clear(`${run.id}.c`, 'sc-1', 'Fine');
    const status = await run.wait();

    expect(standing(status)).toBe('done');
    expect(status.children.map((child) => child.host)).toEqual([
      first.name,
      status.host,
      status.host,
    ]);
    const branch = `refs/quintet/${run.id}/branch`;
    expect(remote.git('show', `${branch}:b/file`)).toBe('round 1\nhalf');
    expect(remote.git('rev-list', '--count', `main..${branch}`)).toBe('3');
    expect(run.agent.calls('a/implementer')).toHaveLength(1);
    expect(run.agent.prompt('reviewer')).toContain('Mind the gap.');
  });
});

test('a panel moves, and a run that no host will take can still be cancelled', async () => {
  const first = await host();
  const waiting = await cluster.run(makeRemote().url, { request: { yes: false } });
  await waiting.wait();
  const { url } = makeRemote();
  const assignments = [{ title: 'Speed', brief: 'Look.' }];
  const panel = await cluster.run(url, {
    request: { panel: { template: 'research', size: 1 } },
    script: {
      lead: [{ raw: { assignments } }, { raw: { summary: 'The answer.' } }],
      '*/panelist': [
        { holdUntil: 'never' },
        { sh: 'cp README.md $STAGE', raw: { summary: 'Fast.' } },
      ],
    },
  });
  await panel.agent.called('researcher-1/panelist');
  const second = await host(['--repos', url]);
  await first.end('SIGTERM');
  await client.cancel(waiting.id);

  expect(await panel.wait()).toMatchObject({ state: 'done', host: second.name, warnings: [] });
  expect(existsSync(path.join(panel.agent.stage, 'README.md'))).toBe(true);
  await until('it has ended', async () => (await client.status(waiting.id)).state === 'cancelled');
});

test('neither a passing file that the remote refuses, nor clearing out, costs a finished turn', async () => {
  const remote = makeRemote();
  remote.git('config', 'receive.maxInputSize', '100000');
  const first = await host();
  const run = await cluster.run(remote.url, {
    config: { limits: { checkpoint: '100ms', backoff: '1ms' } },
    script: {
      implementer: [
        {
          sh: 'head -c 200000 /dev/urandom > big',
          holdUntil: 'go',
          later: 'rm big; echo kept > change.txt',
        },
      ],
    },
  });
  await run.agent.called('implementer');
  const mirror = path.join(first.home, 'mirrors', readdirSync(`${first.home}/mirrors`)[0]!);
  await until('the file is in a checkpoint', () =>
    git(mirror, 'log', '--name-only', `--glob=refs/quintet/${run.id}/wor?`, 'HEAD').includes('big'),
  );
  renameSync(remote.dir, `${remote.dir}.away`);
  run.agent.release('go');
  expect(standing(await run.wait())).toBe('host');
  expect(standing(await run.answer('abort'))).toBe('cancelled');

  await first.end('SIGTERM');
  renameSync(`${remote.dir}.away`, remote.dir);
  await host([], { home: first.home });
  await until('it has cleared out', () => readdirSync(`${first.home}/runs`).length === 0);
  await client.resume(run.id);
  expect(standing(await run.wait())).toBe('done');
  expect(run.agent.calls('implementer')).toHaveLength(1);
  expect(remote.git('show', `refs/quintet/${run.id}/branch:change.txt`)).toBe('kept');
});

test("a remote's certificate that the host does not trust opens a gate at once", async () => {
  const { url } = makeRemote();
  const site = await secureSite((_request, response) => response.end());
  const gitconfig = `[url "${site.url}/app.git"]\ninsteadOf = ${url}\n`;
  await host([], { env: { HOME: writeFiles(scratchDir(), { '.gitconfig': gitconfig }) } });
  const run = await cluster.run(url);
  expect((await run.wait()).gates).toMatchObject([
    { kind: 'host', text: expect.stringContaining('GIT_SSL_CAINFO') },
  ]);
  // The first steps run side by side, and each tries once.
  expect(site.connections).toBeLessThan(4);
  await client.cancel(run.id);
});

test('a run at a gate holds no room, and goes on elsewhere when its host has gone', async () => {
  const { url } = makeRemote();
  const first = await host(['--runs', '1']);
  const waiting = await cluster.run(url, { request: { yes: false } });
  expect(standing(await waiting.wait())).toBe('plan');

  const busy = await cluster.run(url, { script: { explorer: [{ holdUntil: 'go' }] } });
  await busy.agent.called('explorer');
  const [queued, cancelled] = [await cluster.run(url), await cluster.run(url)];
  expect(await client.cancel(cancelled.id)).toMatchObject({ state: 'cancelled', host: null });
  expect((await client.status(queued.id)).host).toBeNull();
  busy.agent.release('go');
  expect([(await busy.wait()).state, (await queued.wait()).state]).toEqual(['done', 'done']);

  await first.end('SIGTERM');
  const second = await host();
  await client.approve(waiting.id);
  expect(await waiting.wait()).toMatchObject({ state: 'done', host: second.name });
  expect(waiting.agent.roles()).toEqual(['explorer', 'planner', 'implementer', 'reviewer']);

  await host([], { home: first.home });
  await until(
    'the first host has cleared out',
    () => readdirSync(`${first.home}/runs`).length === 0,
  );
});

test('a host keeps to its repositories, and a remote that is away becomes a gate', async () => {
  const [listed, other, checkpoints] = [makeRemote(), makeRemote(), makeRemote({ unrelated: '' })];
  const limited = await host(['--repos', `${listed.url},${checkpoints.url}`]);
  const refused = await cluster.run(other.url);
  const run = await cluster.run(listed.url, {
    config: { limits: { backoff: '1ms' } },
    request: { checkpoints: checkpoints.url },
    script: { implementer: [{ holdUntil: 'go' }] },
  });
  await run.agent.called('implementer');
  renameSync(checkpoints.dir, `${checkpoints.dir}.away`);
  run.agent.release('go');
  expect(standing(await run.wait())).toBe('host');

  renameSync(`${checkpoints.dir}.away`, checkpoints.dir);
  expect(await run.answer('retry')).toMatchObject({ state: 'done', host: limited.name });
  expect(run.agent.calls('implementer')).toHaveLength(1);
  expect(listed.git('for-each-ref', 'refs/quintet')).toBe('');
  expect(checkpoints.git('show', `refs/quintet/${run.id}/branch:change.txt`)).toBe('round 1');

  expect(refused.agent.calls()).toEqual([]);
  const free = await host();
  expect(await refused.wait()).toMatchObject({ state: 'done', host: free.name });
});

test.each([
  [['--repo', 'REMOTE'], 'Set --checkpoints to origin'],
  [['--repo', 'REMOTE', '--checkpoints', 'upstream'], 'Give `origin`'],
  [['--repo', 'REMOTE', '--checkpoints', 'file:///nowhere.git'], 'cannot be read'],
  [['--repo', 'REMOTE', '--checkpoints', 'origin', '--base', 'nope'], 'not a commit'],
  [['--repo', 'file:///nowhere.git'], 'cannot be fetched'],
  [['--repo', 'http://me:hunter2@127.0.0.1:1/app.git'], 'credential helper'],
  [['--checkpoints', 'origin'], 'by its URL'],
])('run %j is refused: %s', async (args, mend) => {
  const given = args.map((arg) => (arg === 'REMOTE' ? makeRemote().url : arg));
  const { exitCode, stderr } = await cluster.world.cli(['run', 'A task', ...given]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(mend)]);
  expect(stderr).not.toContain('hunter2');
});
