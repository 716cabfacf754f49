// The built CLI, as a script or a person off a terminal uses it.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { Cluster } from '../support/cluster.js';
import { doubted } from '../support/proofs.js';
import { git, makeRepo } from '../support/repo.js';
import { atEnd, until, writeFiles } from '../support/scratch.js';
import { CLI, World } from '../support/world.js';

const world = new World();

async function json(args: string[], exitCode = 0, from = world) {
  const result = await from.cli([...args, '--json']);
  expect([result.exitCode, result.stderr]).toEqual([exitCode, expect.anything()]);
  return JSON.parse(result.stdout);
}

test('commands that race start one server and one worker', async () => {
  const [first, ...others] = await Promise.all([1, 2, 3].map(() => json(['up'])));
  expect(first).toEqual({
    address: expect.stringMatching(/^127\.0\.0\.1:\d+$/),
    uiUrl: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+/),
    serverPid: expect.any(Number),
    workerPid: expect.any(Number),
  });
  expect(others).toEqual([first, first]);
});

test('a run from start to close, in JSON', async () => {
  const questions = [{ id: 'q1', text: 'Which?', default: 'This' }];
  const { repo, config, agent } = world.arrange({
    script: { planner: [{ output: { questions } }] },
  });
  const run = ['run', 'Add a file', '--id', 'one', '--repo', repo, '--config', config];

  expect(await json(run, 3)).toMatchObject({
    id: 'one',
    state: 'waiting',
    stage: 'plan',
    description: 'Add the change file',
    branch: 'quintet/one',
    commit: null,
    planRevision: 1,
    round: 0,
    gates: [{ id: 'plan-1', kind: 'plan' }],
    verification: null,
    usage: { inputTokens: 0, outputTokens: 0, costUsd: null },
    children: [],
  });
  expect(await json(['inbox'])).toMatchObject([{ runId: 'one', id: 'plan-1' }]);
  expect(await json(['revise', 'one', 'Again'])).toMatchObject({ decision: 'taken' });
  expect(await json(['run', '--id', 'one'], 3)).toMatchObject({ planRevision: 2 });
  expect(await json(['approve', 'one', '--revision', '1'], 1)).toEqual({
    error: expect.stringContaining('ignored'),
    hint: 'See where the run is now: quintet status one',
  });
  expect(await json(['answer', 'one', 'plan-2', 'maybe'], 2)).toEqual({
    error: expect.stringContaining('approve, revise'),
    hint: expect.stringMatching(/\S/),
  });
  expect(await json(['close', 'one', '--yes'], 1)).toEqual({
    error: expect.stringContaining('has not ended'),
    hint: expect.stringContaining('quintet'),
  });
  await json(['approve', 'one', '--answer', 'q1=a=b']);

  const done = await json(['wait', 'one']);
  expect(done).toMatchObject({ state: 'done', commit: git(repo, 'rev-parse', 'quintet/one') });
  expect(agent.prompt('implementer')).toContain('Answer: a=b');
  expect((await json(['diff', 'one'])).diff).toContain('+round 1');
  expect(await json(['show', 'one'])).toMatchObject({
    plans: [{}, {}],
    rounds: [{ review: { verdict: 'approved' } }],
  });
  expect(await json(['list'])).toEqual([done]);
  for (const [command, last] of [
    ['watch', { type: 'status', state: 'done' }],
    ['logs', { source: 'commit' }],
  ] as const) {
    const lines = (await world.cli([command, 'one', '--json'])).stdout.split('\n');
    expect(lines.map((line) => JSON.parse(line)).at(-1)).toMatchObject(last);
  }

  expect(await json(['close', 'one'], 2)).toEqual({
    error: expect.stringContaining('--yes'),
    hint: 'Confirm with: quintet close one --yes',
  });
  expect(await json(['close', 'one', '--yes'])).toMatchObject({ worktree: null });
  expect(existsSync(done.worktree)).toBe(false);
  expect(git(repo, 'for-each-ref', '--format=%(refname)')).toMatch(
    /heads\/quintet\/one[^]*quintet\/one\/work/,
  );
});

test('off a terminal, the plan and the summary say what to type next', async () => {
  const cuts = [{ what: 'The helper', evidence: 'util.js:3 has one' }];
  const { repo, config } = world.arrange({ script: { planner: [{ output: { cuts } }] } });
  const waiting = await world.cli(['run', '--file', '-', '--id', 'two', '--config', config], {
    cwd: repo,
    input: 'Add',
  });
  expect(waiting.stdout).toMatch(
    /1\. Write change.txt[^]*util.js:3 has one[^]*test: true[^]*quintet approve two/,
  );
  await world.cli(['approve', 'two']);

  const { stdout } = await world.cli(['wait', 'two']);
  expect(stdout).toMatch(
    /quintet\/two[^]*feat: add the change file[^]*1 file, \+1 -0[^]*test: passed[^]*Cost/,
  );
  await execa('sh', ['-c', /Take it +(.*)/.exec(stdout)![1]!], {
    env: world.env,
    extendEnv: false,
  });
  expect(existsSync(path.join(repo, 'change.txt'))).toBe(true);
});

test('Ctrl-C detaches, the run goes on, and diff shows the turn so far', async () => {
  const { repo, config, agent } = world.arrange({ script: { implementer: [{ holdUntil: 'go' }] } });
  const following = world.cli(['run', 'Add', '--yes', '--id', 'three', '--config', config], {
    cwd: repo,
  });
  await agent.called('implementer');
  await until('the edit shows', async () =>
    (await world.cli(['diff', 'three'])).stdout.includes('+round 1'),
  );
  following.kill('SIGINT');
  expect(await following).toMatchObject({
    exitCode: 130,
    stderr: expect.stringContaining('quintet watch three'),
  });
  agent.release('go');
  expect(await json(['wait', 'three'])).toMatchObject({ state: 'done' });
});

test('a rejected run exits with 1', async () => {
  const { id } = await world.run({ request: { yes: false } });
  expect(await json(['reject', id])).toMatchObject({ state: 'rejected' });
  expect(await json(['wait', id], 1)).toMatchObject({ state: 'rejected' });
});

test('the demo says that it is scripted, and mends a finding and a doubt', async () => {
  const { exitCode, stdout, stderr } = await world.cli(['demo']);
  expect(stderr).toMatch(/scripted[^]*Review found 1 problem[^]*Review approved/);
  expect(stderr).toMatch(
    /Proof: 0 tests from red to green.* [1-9] doubt[^]*Proof: 2 tests.* 0 doubts/,
  );
  expect(stdout).toMatch(/verified, after 2 rounds[^]*3 green tests[^]*proved: 2 tests went from/);
  expect(exitCode).toBe(0);
});

test('a doubt is in the status, the list and the record, and at its gate', async () => {
  const { id, answer } = await world.run(doubted({ requireProof: true }));
  const text = async (...args: string[]) => (await world.cli(args)).stdout;
  expect(await text('status', id)).toMatch(
    /doubtful: 1 doubt[^]*at proof-1[^]*quintet diff[^]*proof-1 accept[^]*proof-1 repair/,
  );

  await answer('accept');
  expect(await text('status', id)).toMatch(
    /verified but with 1 doubt[^]*Doubts\n.*has a price[^]*expectations changed\n.*has a price/,
  );
  expect(await text('list')).toMatch(new RegExp(`${id} .*\\(1 doubt\\)`));
  expect(await text('show', id)).toMatch(
    /Kind +fix[^]*may change\n +- has a name[^]*Round 1[^]*edit to price.test.js[^]*\n +\+test.*12/,
  );
});

test('where the checks give no results for each test, the proof is one line', async () => {
  const { id } = await world.run();
  const { stdout } = await world.cli(['status', id]);
  expect(stdout).toMatch(/Proof +tested: \S/);
  expect(stdout).not.toContain('Not tried');
});

test('init writes what doctor accepts, and never overwrites', async () => {
  const repo = makeRepo({ 'package.json': JSON.stringify({ scripts: { test: 'node --test' } }) });
  expect(await json(['init', '--repo', repo])).toMatchObject({ checks: [{ name: 'test' }] });
  expect(await json(['init', '--repo', repo], 2)).toEqual({
    error: expect.stringContaining('already exists'),
    hint: 'Edit it, or remove it and run init again.',
  });
  expect((await json(['doctor', '--repo', repo])).checks).toContainEqual({
    name: 'configuration',
    level: 'ok',
    detail: 'valid',
  });

  writeFiles(repo, { 'quintet.yaml': 'agent: nobody' });
  expect(await json(['doctor', '--repo', repo], 1)).toMatchObject({ ok: false });
});

test('init does not make a linter the only check, which would then verify changes', async () => {
  const repo = makeRepo({ 'package.json': JSON.stringify({ scripts: { lint: 'eslint .' } }) });
  expect(await json(['init', '--repo', repo])).toMatchObject({ setup: [], checks: [] });
  const { stdout } = await world.cli(['doctor', '--repo', repo]);
  expect(stdout).toMatch(/tests +None was found here/);
});

test('with TEMPORAL_ADDRESS nothing is embedded, and decisions queue until a worker is up', async () => {
  const cluster = new Cluster();
  await cluster.start();
  const outside = cluster.world;
  const startWorker = () => {
    const worker = execa(process.execPath, [CLI, 'worker'], {
      env: outside.env,
      extendEnv: false,
      reject: false,
      forceKillAfterDelay: false,
    });
    atEnd(() => worker.kill('SIGKILL'));
    return { stop: async () => (worker.kill(), (await worker).exitCode) };
  };
  const { repo, config } = outside.arrange();
  await json(
    ['run', 'Add', '--id', 'far', '--detach', '--repo', repo, '--config', config],
    0,
    outside,
  );
  expect(await json(['status', 'far'], 0, outside)).toMatchObject({
    state: 'running',
    stage: 'prepare',
  });

  const first = startWorker();
  await json(['wait', 'far'], 3, outside);
  expect(await first.stop()).toBe(0);
  expect((await outside.cli(['approve', 'far'])).stdout).toContain('queued');

  const second = startWorker();
  await until('it is done', async () => (await outside.client.status('far')).state === 'done');
  expect(await json(['list'], 0, outside)).toMatchObject([{ id: 'far' }]);
  await json(['status', 'missing'], 2, outside);
  expect(existsSync(path.join(outside.env.QUINTET_HOME!, 'services'))).toBe(false);
  await second.stop();
});
