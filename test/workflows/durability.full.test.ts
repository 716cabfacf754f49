// kill -9, at the moments when it hurts.
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { identify } from '../../src/processes/table.js';
import { changedFiles, git, makeRepo } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { CLI, standing, World } from '../support/world.js';

const world = new World();
const { client } = world;
const ALL_FOUR = ['explorer', 'planner', 'implementer', 'reviewer'];
const appears = (file: string) => until(`${file} exists`, () => existsSync(file));
/** Waits until the worker has read this from the implementer, and put it on the turn's receipt. */
const heard = (id: string, text: string) =>
  until(`the worker has heard "${text}"`, () =>
    readFileSync(path.join(world.home, 'runs', id, 'turns/3.json'), 'utf8').includes(text),
  );

describe('in the middle of a turn', () => {
  const stubborn = `nohup sh -c 'trap "" TERM; echo $$ > $STAGE/pid.new; mv $STAGE/pid.new $STAGE/pid; while :; do sleep 1; done' >/dev/null 2>&1 &`;
  const interrupted = { sh: `echo half > half.txt; ${stubborn}`, holdUntil: 'never' };

  test.each([[['worker']], [['worker', 'server']]] as const)(
    'killing %j ends the agent, and the turn resumes in its conversation',
    async (victims) => {
      const { id, agent, repo, wait } = await world.start({
        script: { implementer: [interrupted, {}] },
      });
      const { pid } = await agent.called('implementer');
      await appears(path.join(agent.stage, 'pid'));
      await heard(id, 'implementer-1');

      await world.kill(...victims);
      await until(
        'the agent and its child are gone',
        () => !identify(pid) && !identify(Number(agent.read('pid'))),
      );
      expect((await world.cli(['up'])).exitCode).toBe(0);

      expect(changedFiles(repo, (await wait()).commit)).toEqual(['change.txt', 'half.txt']);
      expect(agent.roles()).toEqual([
        'explorer',
        'planner',
        'implementer',
        'implementer',
        'reviewer',
      ]);
      expect(agent.calls('implementer')[1]).toMatchObject({ conversation: 'implementer-1' });
      expect(agent.prompt('implementer', 1)).toContain('Take stock first');
    },
  );

  test('a turn that finishes while the server is dead is not repeated', async () => {
    const { agent, wait } = await world.start({ script: { implementer: [{ holdUntil: 'go' }] } });
    const { pid } = await agent.called('implementer');
    await world.kill('server');
    agent.release('go');
    await until('the agent has finished', () => !identify(pid));
    expect(standing(await wait())).toBe('done');
    expect(agent.roles()).toEqual(ALL_FOUR);
  });

  test('nor is one whose answer only a worker that then died had heard', async () => {
    const { id, agent, wait } = await world.start({
      script: { implementer: [{ after: 'sleep 600' }] },
    });
    await agent.called('implementer');
    await heard(id, 'Wrote it.');
    await world.kill('worker', 'server');
    expect(standing(await wait())).toBe('done');
    expect(agent.roles()).toEqual(ALL_FOUR);
  });

  test("a lost conversation is replaced, and a reader's writes are still put back", async () => {
    const reviewer = [
      { sh: 'touch junk', holdUntil: 'never' },
      { error: { kind: 'conversation_lost' } },
      {},
    ];
    const { agent, repo, wait } = await world.start({ script: { reviewer } });
    await appears(path.join((await agent.called('reviewer')).cwd, 'junk'));
    await world.kill('worker');

    const status = await wait();
    expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
    expect(status.warnings).toEqual([expect.stringContaining('junk')]);
    expect(agent.calls('reviewer')[2]).toMatchObject({ conversation: null });
    expect(agent.prompt('reviewer', 2)).toMatch(
      /conversation in which it began is gone[^]*Add a file[^]*\+round 1/,
    );
  });
});

test('a kill during set-up, and another during the commit, leave one clean commit', async () => {
  const dir = scratchDir();
  const once = (name: string) =>
    `if [ ! -e '${dir}/${name}' ]; then touch '${dir}/${name}'; sleep 600; fi`;
  const repo = writeFiles(makeRepo(), {
    '.git/hooks/post-commit': `#!/bin/sh\n${once('commit')}\n`,
  });
  const { id, agent, wait } = await world.start({
    repo,
    config: {
      setup: `touch made; echo edited > README.md; case $PWD in */work/*) ${once('setup')} ;; esac`,
    },
  });
  for (const moment of ['setup', 'commit']) {
    await appears(path.join(dir, moment));
    await world.kill('worker');
    await client.machine.up();
  }
  const { commit, branch } = await wait();
  expect(git(repo, 'rev-list', `main..${branch}`)).toBe(commit);
  expect(changedFiles(repo, commit)).toEqual(['change.txt']);
  expect(agent.roles()).toEqual(ALL_FOUR);
  // The edit might have been a person's.
  expect(git(repo, 'diff', '--name-only', 'main', `refs/quintet/${id}/put-back/set-up`)).toBe(
    'README.md',
  );
});

test('a waiting run can be read with no worker, and survives down and the loss of its checkout', async () => {
  const { id, status, wait } = await world.run({ request: { yes: false } });
  await client.machine.down();
  rmSync(status.worktree!, { recursive: true });

  for (const args of [['status', id], ['show', id], ['list'], ['inbox']]) {
    expect((await world.cli(args)).stdout).toContain('Add the change file');
  }
  for (const command of ['logs', 'diff']) expect((await world.cli([command, id])).exitCode).toBe(0);
  expect(client.machine.lacksWorker()).toBe(true);

  expect((await world.cli(['approve', id])).exitCode).toBe(0);
  expect(standing(await wait())).toBe('done');
});

test('a command that is following a run revives what dies under it', async () => {
  const { agent, wait } = await world.start({ script: { planner: [{ holdUntil: 'never' }, {}] } });
  const waiting = wait();
  await agent.called('planner');
  await world.kill('worker', 'server');
  expect(standing(await waiting)).toBe('done');
});

test('a worker of another build is replaced, and its turn goes on', async () => {
  const root = path.dirname(path.dirname(CLI));
  const older = scratchDir();
  // Other files' commands are writing and renaming these meanwhile.
  const filter = (file: string) => !file.endsWith('.cache');
  for (const name of ['bin', 'dist', 'package.json']) {
    cpSync(path.join(root, name), path.join(older, name), { recursive: true, filter });
  }
  symlinkSync(path.join(root, 'node_modules'), path.join(older, 'node_modules'));
  writeFiles(older, { 'dist/build.json': JSON.stringify({ version: '0.0.1', id: 'older' }) });
  const { agent, repo, config } = world.arrange({
    script: { explorer: [{ holdUntil: 'never' }, {}] },
  });
  await client.machine.down();
  const args = [
    'run',
    'Add',
    '--id=upgraded',
    '--yes',
    '--detach',
    '--repo',
    repo,
    '--config',
    config,
  ];
  await execa(process.execPath, [path.join(older, 'bin/quintet.js'), ...args], {
    env: world.env,
    extendEnv: false,
  });
  await agent.called('explorer');

  expect((await world.cli(['wait', 'upgraded'])).exitCode).toBe(0);
  expect(agent.calls('explorer')[1]).toMatchObject({ conversation: 'explorer-1' });
});

describe('the idle limit', () => {
  const config = { limits: { idle: '3s', backoff: '10ms' } };

  test('ends a silent agent, and one that never exits after its result', async () => {
    const { status, agent, story } = await world.run({
      config,
      script: { explorer: [{ holdUntil: 'never' }, { linger: true }] },
    });
    expect(standing(status)).toBe('done');
    expect(await story()).toContain('silent for 3 s');
    expect(agent.calls().filter(({ pid }) => identify(pid))).toEqual([]);
  });

  test('leaves a busy agent alone', async () => {
    const busy = { sh: 'for n in 1 2 3 4 5 6 7 8 9 10; do echo $n; sleep 0.5; done' };
    const { agent } = await world.run({ config, script: { explorer: [busy] } });
    expect(agent.roles()).toEqual(ALL_FOUR);
  });
});
