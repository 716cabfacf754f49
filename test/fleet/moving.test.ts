import { existsSync, readdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Cluster, type Host, makeRemote } from '../support/cluster.js';
import { git, makeRepo } from '../support/repo.js';
import { until } from '../support/scratch.js';
import { standing } from '../support/world.js';

const cluster = new Cluster();
beforeAll(() => cluster.start());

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
  };

  test('by SIGTERM is handed over with its files, and the client reads it all from afar', async () => {
    const remote = makeRemote({ 'README.md': 'Hello', '.gitignore': 'built\n' });
    const first = await host();
    const task = `Add a file. ${'Details. '.repeat(2000)}The end.`;
    const config = { setup: 'touch built', checks: [{ name: 'test', run: 'test -e built' }] };
    const run = await cluster.run(remote.url, { script, config, request: { task } });
    const { pid, cwd } = await run.agent.called('implementer');
    await until('it has written', () => existsSync(path.join(cwd, 'empty')));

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
      config: { limits: { checkpoint: '300ms' } },
      graph: [{ key: 'a' }, { key: 'b', after: ['a'] }, { key: 'c', after: ['a'] }],
      script: {
        'b/implementer': [
          {
            sh: 'mkdir b; echo half > b/half',
            tools: [['message_teammate', { to: 'lead', text: 'Mind the gap.' }]],
            holdUntil: 'never',
          },
          { sh: 'cat a/file b/half > b/file' },
        ],
        'c/implementer': [{ holdUntil: 'never' }, {}],
      },
    });
    await run.agent.called('c/implementer');
    await run.agent.called('b/implementer');
    await until('the letter is saved', () =>
      remote.git('ls-tree', '-r', `refs/quintet/${run.id}/state`).includes('mail/'),
    );
    await until('the client sees the work so far', async () =>
      (await cli('diff', `${run.id}.b`)).includes('+half'),
    );

    await Promise.all([host(), host()]);
    await first.destroy();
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

test('a run at a gate holds no room, and goes on elsewhere when its host has gone', async () => {
  const { url } = makeRemote();
  const { client } = cluster.world;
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
  expect(standing(await run.wait())).toBe('remote');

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
  [['--repo', 'REMOTE'], 'Pass --checkpoints origin'],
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
