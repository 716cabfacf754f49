import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { evalReportSchema } from '../../src/client/schemas.js';
import { StandIn } from '../forge/stand-in.js';
import { connect } from '../mcp/support.js';
import { call, claudeEnv, handOff, startModelServer } from '../support/model-server.js';
import { commitFiles, git, userState } from '../support/repo.js';
import { atEnd, scratchDir, writeFiles } from '../support/scratch.js';
import { ScriptedAgent } from '../support/script.js';
import { standing, subIssue, World } from '../support/world.js';
import { costs, makeHistory, outcomesIn, SOLVE, sourceOf, startEval, testOf } from './support.js';

const hub = await StandIn.start();
const world = new World(hub.env);
const { client } = world;

const stateOf = (repo: string) => ({
  ...userState(repo),
  refs: git(repo, 'for-each-ref'),
  objects: git(repo, 'count-objects', '-v'),
});

test('the CLI finds tasks, asks, runs both arms, and leaves nothing behind', async () => {
  const { repo, commits } = makeHistory('a');
  commitFiles(
    repo,
    { 'old.js': `// Seven.\n${sourceOf(7)}`, 'test/b.test.js': testOf('old', 7) },
    'Say more',
  );
  commitFiles(repo, { 'new.js': sourceOf(0), 'test/new.test.js': testOf('new', 1) }, 'Stay red');
  const half = { 'c.js': sourceOf(1), 'test/c.test.js': testOf('c', 1) + testOf('c', 2) };
  commitFiles(repo, half, 'Be half right');
  const marks = scratchDir();
  writeFiles(repo, { '.git/hooks/post-commit': `#!/bin/sh\ntouch '${marks}/hook'\n` });
  chmodSync(`${repo}/.git/hooks/post-commit`, 0o755);
  const remember = [{ text: 'Use tabs.', quote: 'Make a one', scope: 'user' }];
  const { config, agent } = world.arrange({
    repo,
    script: {
      implementer: [
        {
          sh: `${SOLVE}; echo "${testOf('a', 1)}" > test/mine.test.js`,
          emit: costs(1),
          output: { remember },
        },
      ],
      reviewer: [{ emit: costs(0.5) }],
    },
    config: {
      checks: [{ name: 'test', run: 'node --test test/' }],
      proof: { time: '2m' },
      notify: { command: `echo "$QUINTET_RUN" >> '${marks}/told'` },
    },
  });
  const before = stateOf(repo);

  const asked = await world.cli(['eval', '--config', config, '--id', 'first'], { cwd: repo });
  expect([asked.exitCode, agent.calls()]).toEqual([3, []]);
  expect(asked.stdout).toMatch(/1 task for bare, team make 2 runs[^]*Nothing limits the total/);
  expect(asked.stderr).toContain('is not confined');
  await client.answer('first', 'eval-1', 'start');
  const { stdout, exitCode } = await world.cli(['wait', 'first', '--json']);
  const report = evalReportSchema.parse(JSON.parse(stdout));
  expect(exitCode).toBe(0);
  expect(report).toMatchObject({
    tasks: [{ commit: commits[0], tests: { turnGreen: 1, stayGreen: 1 } }],
    arms: {
      bare: { resolved: 1, costUsd: 1 },
      team: { resolved: 1, costUsd: 1.5, proved: { count: 1, of: 1 } },
    },
    search: { commits: 5, passedOver: { leavesRed: 1, notGreen: 1, notRed: 1, noParent: 1 } },
  });
  expect(agent.roles()).toEqual(['implementer', 'explorer', 'planner', 'implementer', 'reviewer']);

  expect(stateOf(repo)).toEqual(before);
  expect((await client.list()).map(({ id }) => id)).toEqual(['first']);
  expect([await client.inbox(), (await client.cost()).costUsd]).toEqual([[], 2.5]);
  expect(new Set(readFileSync(`${marks}/told`, 'utf8').trim().split('\n'))).toEqual(
    new Set(['first']),
  );
  expect([existsSync(`${marks}/hook`), existsSync(path.join(world.home, 'memory'))]).toEqual([
    false,
    false,
  ]);
  for (const id of ['first.1', 'first.2']) {
    const folder = path.join(world.home, 'runs', id);
    expect(readdirSync(folder)).not.toContain('checkouts');
    expect(lstatSync(`${folder}/repository.git`).isSymbolicLink()).toBe(true);
  }
  expect((await client.gc()).failed).toEqual([]);
  expect(existsSync(path.join(world.home, 'runs/first/repository.git'))).toBe(false);
  expect((await world.cli(['diff', 'first.1'])).stdout).toContain('+module.exports = 1;');
  expect((await world.cli(['show', 'first'])).stdout).toMatch(/team +1 of 1 +21% to 100% +\$1\.50/);
});

test("a confined agent finds no later object, no other arm's work and no lesson", async () => {
  const { repo, commits } = makeHistory('a', 'b');
  const [answer = ''] = commits;
  git(repo, 'tag', 'v2');
  git(repo, 'gc', '--quiet');
  const other = path.join(scratchDir(), 'other');
  git(repo, 'worktree', 'add', '--quiet', other);
  writeFiles(world.home, { 'memory/user/lesson.md': 'Make a one with module.exports = 1.' });
  const later = [
    answer,
    ...['a.js', 'test/a.test.js'].map((it) => git(repo, 'rev-parse', `${answer}:${it}`)),
  ];
  const look = [
    'git cat-file --batch-all-objects --batch-check',
    'git log --all --reflog --format=%s; git remote -v; git config --list',
    `cat '${repo}/a.js' '${repo}/.git/packed-refs' '${other}/test/a.test.js'`,
    `grep -rh -e 'a is 1' -e 'exports = 1' '${world.home}/runs' '${repo}' ~/quintet-checkouts`,
  ];
  const agent = new ScriptedAgent({
    implementer: [{ sh: `(${look.join('; ')}) > "$STAGE/seen-$RUN" 2>/dev/null; ${SOLVE}` }],
  });
  const agents = { scripted: { type: 'command', command: agent.command, sandbox: true } };
  // Not even the configuration opens it.
  const sandbox = { mode: 'required', write: [os.tmpdir()], read: [repo, `${repo}/test`] };
  const { id, wait, notices } = await startEval(
    world,
    { repo, script: {}, config: { agents, sandbox } },
    { base: answer, only: true, arms: ['bare', 'bare:model=other'] },
  );
  const status = await wait();
  expect(outcomesIn(status)).toEqual([{ bare: 'resolved', 'bare:model=other': 'resolved' }]);
  expect([notices.join().includes('confined'), status.eval!.unconfined]).toEqual([false, []]);
  expect(agent.calls().map(({ model }) => model)).toEqual([null, 'other']);

  for (const [index, { env: _env, ...request }] of agent.calls().entries()) {
    const seen = agent.read(`seen-${id}.${index + 1}`);
    expect(seen).toContain(git(repo, 'rev-parse', `${answer}^`));
    for (const secret of [...later, 'exports = 1', 'a is 1', realpathSync(repo)]) {
      expect(seen + JSON.stringify(request)).not.toContain(secret);
    }
  }
});

test("Claude Code's tools and shell cannot read the user's repository", async () => {
  const { repo, commits } = makeHistory('a');
  const snapshots = path.join(scratchDir(), 'claude');
  writeFiles(snapshots, { 'file-history/one/a@v2': sourceOf(1) });
  const places = [repo, `${snapshots}/file-history`];
  const steps = [
    call('Read', { file_path: `${repo}/a.js` }),
    call('Read', { file_path: `${repo}/test/a.test.js` }),
    ...[...places, path.dirname(repo)].map((dir) =>
      call('Grep', { pattern: 'exports|a is', path: dir, output_mode: 'content' }),
    ),
    call('Glob', { pattern: '**/*.js', path: repo }),
    call('Glob', { pattern: `${repo}/**/*.js` }),
    call('Glob', { pattern: `${repo}*/test/*` }),
    call('Bash', {
      command: `grep -r '' ${places.join(' ')}; git -C ${repo} log -p; ln -s ${repo} up`,
    }),
    call('Read', { file_path: 'up/a.js' }),
    call('Bash', { command: `git log --all -p; echo '${sourceOf(1).trim()}' > a.js` }),
    handOff({ summary: 'Done.', steps: [{ id: 's1', status: 'done' }], commitMessage: 'fix: a' }),
  ];
  const server = await startModelServer(({ toolResults }) => steps[toolResults.length]!);
  atEnd(() => server.close());
  const config = path.join(scratchDir(), 'quintet.yaml');
  const checks = [{ name: 'test', run: 'node --test test/' }];
  writeFiles(path.dirname(config), {
    'quintet.yaml': JSON.stringify({
      checks,
      sandbox: { mode: 'required', read: [`${repo}/test`] },
    }),
  });
  const { stdout } = await world.cli(
    ['eval', '--config', config, '--only', '--arm', 'bare', '--yes', '--json'],
    { cwd: repo, env: { ...claudeEnv(server.url), CLAUDE_CONFIG_DIR: snapshots } },
  );
  expect(JSON.parse(stdout)).toMatchObject({ arms: { bare: { resolved: 1 } }, unconfined: [] });

  const seen = server.requests.at(-1)!.toolResults.map(({ text }) => text);
  expect(seen.at(-1)).toContain('exports = 0');
  expect(seen.filter((text) => /exports = 1|a is 1|a\.test\.js/.test(text))).toEqual([]);
  expect(seen.join()).not.toContain(commits[0]);
});

test('a change that breaks the set-up is unresolved, and a broken machine marks nobody down', async () => {
  const { repo } = makeHistory('a');
  const broken = path.join(scratchDir(), 'broken');
  const version = (number: number) => ({ 'package.json': `{"version":"${number}.0.0"}` });
  commitFiles(repo, version(1));
  const files = { 'a.js': sourceOf(2), 'test/a.test.js': testOf('a', 2), ...version(2) };
  commitFiles(repo, files, 'Make a two');
  const steps = {
    garbles: `echo '(' > a.js`,
    unlucky: `sed -i.bak s/1/2/ a.js; touch '${broken}'`,
  };
  const agents = Object.entries(steps).map(([name, sh]) => [
    name,
    { type: 'command', command: new ScriptedAgent({ implementer: [{ sh }] }).command },
  ]);
  const config = {
    agent: 'garbles',
    agents: Object.fromEntries(agents),
    setup: [`node --check a.js && test ! -e '${broken}'`],
    sandbox: { mode: 'off' },
  };
  const arms = Object.keys(steps).map((name) => `bare:agent=${name}`);
  const { wait } = await startEval(
    world,
    { repo, script: {}, config },
    { only: true, arms, tasks: 1 },
  );
  expect((await wait()).eval!.tasks).toMatchObject([
    {
      subject: 'Make a two',
      results: {
        'bare:agent=garbles': { outcome: 'unresolved' },
        'bare:agent=unlucky': { outcome: 'unknown' },
      },
    },
  ]);
});

test('changing the tests scores nothing, and a run that needs a person is unresolved', async () => {
  const { repo } = makeHistory('a');
  const pass = `echo "require('node:test')('a is 1', () => {})" > test/a.test.js`;
  const scripts = {
    rewrites: { sh: `${pass}; echo >> a.js` },
    breaks: { sh: `${SOLVE}; echo 'module.exports = 8' > old.js; rm test/old.test.js` },
    exits: { sh: `echo 'process.exit(0)' > a.js` },
    idle: { sh: 'true' },
    fails: { error: { kind: 'auth' } },
  };
  const agents = Object.entries(scripts).map(([name, step]) => [
    name,
    { type: 'command', command: new ScriptedAgent({ implementer: [step] }).command },
  ]);
  const arms = [...Object.keys(scripts).map((name) => `bare:agent=${name}`), 'quick:agent=idle'];
  const config = { agent: 'idle', agents: Object.fromEntries(agents) };
  const status = await (
    await startEval(world, { repo, script: {}, config }, { only: true, arms })
  ).wait();
  const results = Object.values(status.eval!.tasks[0]!.results);
  expect(results.map(({ outcome, gate, why }) => [outcome, gate ?? why!.split(':')[0]])).toEqual([
    ['unresolved', 'Not green'],
    ['unresolved', 'Broke'],
    ['unresolved', 'Not green'],
    ['unresolved', 'It changed no source file.'],
    ['unresolved', 'agent_unavailable'],
    ['unresolved', 'stuck'],
  ]);
});

test('an outage that ends attempts or a sub-issue is told as one, also over MCP', async () => {
  const { repo } = makeHistory('a');
  const signedOut = [{ error: { kind: 'auth' } }];
  const splits = new ScriptedAgent({
    planner: [{ output: { subIssues: [subIssue({ key: 'a' })] } }],
    'a/explorer': signedOut,
    'a/planner': [{ output: {} }],
    implementer: signedOut,
  });
  const out = new ScriptedAgent({ implementer: signedOut });
  const agents = Object.entries({ splits, out }).map(([name, { command }]) => [
    name,
    { type: 'command', command },
  ]);
  const { id, wait } = await startEval(
    world,
    { repo, script: {}, config: { agent: 'out', agents: Object.fromEntries(agents) } },
    { only: true, arms: ['attempts:count=2', 'team:agent=splits'] },
  );
  expect(Object.values((await wait()).eval!.tasks[0]!.results)).toMatchObject([
    { outcome: 'unresolved', gate: 'attempts', outage: true },
    { outcome: 'unresolved', gate: 'sub_issue', outage: true },
  ]);
  const mcp = await connect(world, { forms: false });
  expect(JSON.stringify(await mcp.call('status', { id }))).toMatch(/0 of 1.*cannot be compared/);
});

test('it outlives its worker, a cancel and a long history, and stops at its budget', async () => {
  const { repo } = makeHistory('a', 'b', 'c');
  const script = { implementer: [{ sh: SOLVE, emit: costs(1), holdUntil: 'go' }] };
  const { id, agent, wait } = await startEval(
    world,
    { repo, script, config: { limits: { historyEvents: 50 } } },
    { only: true, arms: ['bare', 'bare:model=other'], budget: 4.5, tasks: 3 },
  );
  await agent.called('implementer');
  await expect(client.tell(`${id}.1`, 'Make it 1')).rejects.toThrow('is a run of the eval');
  expect(standing(await client.cancel(id))).toBe('cancelled');
  expect(standing(await client.status(`${id}.1`))).toBe('cancelled');
  await client.resume(id);
  await agent.called('implementer', 2);
  await world.kill('worker');
  agent.release('go');

  const status = await wait();
  const both = { bare: 'resolved', 'bare:model=other': 'resolved' };
  // What the cancelled run spent counts too, so less is left than the first task took.
  expect(outcomesIn(status)).toEqual([both, {}, {}]);
  expect(status.eval).toMatchObject({ stoppedByBudget: true, arms: { bare: { of: 1 } } });
  expect(status.usage.costUsd).toBe((await client.cost()).byRepository[repo]!.costUsd);
  expect((await world.histories(id)).length).toBeGreaterThan(1);
});

test('a shallow clone takes its task from the issue, and nothing is posted', async () => {
  hub.open();
  const issue = hub.site.add({ title: 'b should be one', body: 'It is zero.' });
  const { repo: full } = makeHistory('a');
  commitFiles(
    full,
    { 'b.js': sourceOf(1), 'test/b.test.js': testOf('b', 1) },
    `Fix #${issue.number}`,
  );
  const repo = path.join(scratchDir(), 'clone');
  git(full, 'clone', '--quiet', '--depth=2', `file://${full}`, repo);
  git(repo, 'remote', 'set-url', 'origin', `${hub.url}/acme/app.git`);
  git(repo, 'config', 'user.name', 'Test User');
  git(repo, 'config', 'user.email', 'user@example.com');
  const script = { implementer: [{ sh: `echo 'module.exports = 1' > b.js` }] };
  const config = { github: { allow: ['comment', 'push', 'pr'] } };
  const { agent, notices, wait } = await startEval(
    world,
    { repo, script, config },
    { only: true, arms: ['quick', 'attempts:count=2'] },
  );
  const status = await wait();
  expect([outcomesIn(status), status.eval!.search.passedOver]).toEqual([
    [{ quick: 'resolved', 'attempts:count=2': 'resolved' }],
    { noParent: 1 },
  ]);
  expect(new Set(agent.calls().flatMap(({ attempt }) => attempt ?? []))).toEqual(new Set([1, 2]));
  expect(notices.join()).toContain('git fetch --unshallow');
  expect(agent.prompt('implementer')).toMatch(/b should be one[^]*> It is zero\./);
  expect(hub.seen.map(({ route }) => route.split(' ')[0])).toEqual(['GET']);
});
