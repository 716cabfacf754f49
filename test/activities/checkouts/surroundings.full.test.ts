// Checks run on the candidate's code, whatever the user's shell and tools point at.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { describeWith } from '../../checks/support.js';
import { changedFiles, commitFiles, git, makeRepo } from '../../support/repo.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { suite } from '../../support/suite.js';
import { type Scenario, standing, World } from '../../support/world.js';

const world = World.shared();
const only = (run: string) => [{ name: 'test', run }];

/** Runs one round, in which the implementer runs `sh`. */
function attempt(sh: string, { config, ...scenario }: Scenario, env = {}) {
  return world.run(
    {
      ...scenario,
      script: { implementer: [{ sh }] },
      config: { ...config, limits: { rounds: 1 } },
    },
    world.clientWith(env),
  );
}

describe("a checkout's path", () => {
  test("is plain, ends in the repository's name, and leaves nothing once closed", async () => {
    const HOME = scratchDir();
    const client = world.clientWith({ HOME });
    const { id, status } = await world.run(
      {
        repo: makeRepo({ Makefile: 'test:\n\tcd $(CURDIR)\n' }, 'shop'),
        config: { checks: only('make test && pwd -P | grep -v "/\\." | grep "/shop$"') },
      },
      client,
    );
    expect(status).toMatchObject({ result: { verified: true } });
    expect(status.worktree).toMatch(/^(\/\w[\w.-]*)+\/shop$/);
    expect(fs.realpathSync(path.join(world.home, 'runs', id, 'work'))).toBe(status.worktree);

    await client.close(id);
    expect(fs.readdirSync(path.join(HOME, 'quintet-checkouts'))).toEqual([]);
  });

  test('stays in the home for a run that has its checkout there', async () => {
    const { id, status, answer } = await world.run({ request: { yes: false } });
    const old = path.join(world.home, 'runs', id, 'work');
    fs.rmSync(old);
    fs.renameSync(status.worktree!, old);
    writeFiles(old, { 'mine.txt': 'Edited at the gate' });
    const done = await answer('approve');
    expect(changedFiles(done.repo, done.commit)).toEqual(['change.txt', 'mine.txt']);
  });

  test("is never the name of the user's Compose project, or another checkout's", async () => {
    const names = path.join(scratchDir(), 'names');
    const config = { setup: `echo $COMPOSE_PROJECT_NAME >> '${names}'` };
    for (const env of [{}, { COMPOSE_PROJECT_NAME: 'repo' }]) {
      await attempt('touch a', { config }, env);
    }
    const used = new Set(fs.readFileSync(names, 'utf8').trim().split('\n'));
    expect([...used]).toEqual(Array(4).fill(expect.stringMatching(/^quintet-[a-z\d_-]+$/)));
  });
});

describeWith('mise', (env) => {
  test.each([
    [true, 'done'],
    [false, 'unverified'],
  ])('mise trusts a checkout if it trusts the original: %s', async (trusted, expected) => {
    const repo = makeRepo({ 'mise.toml': '[env]\nGREETING = "hello"\n' });
    const shell = { ...env, HOME: scratchDir(), MISE_OFFLINE: '1' };
    if (trusted) execFileSync('mise', ['trust'], { cwd: repo, env: shell, stdio: 'ignore' });
    // In a set-up, since mise trusts everything under `CI`, which checks have.
    const config = { setup: 'mise env | grep hello' };
    expect(standing((await attempt('touch a', { repo, config }, shell)).status)).toBe(expected);
  });
});

describe('what the set-up made for other sources is not tested', () => {
  const generates = (into: string) => ({
    'package.json': JSON.stringify({
      scripts: {
        postinstall: `[ -e ${into}/value.js ] || { mkdir -p ${into}; cp src/*.js ${into}; }`,
        test: 'node --test',
      },
    }),
    '.gitignore': 'generated/\nnode_modules/\n',
    'src/value.js': 'module.exports = 1;',
    'src/other.js': '',
    'a.test.js': `require('node:test')('is one', () => require('assert').equal(require('./${into}/value.js'), 1));`,
  });

  test.each([
    ['edited', 'generated', 'echo "module.exports = 2" > src/value.js'],
    ['deleted', 'node_modules/.generated', 'rm src/value.js'],
  ])('when its source is %s', async (_, into, sh) => {
    const { status } = await attempt(sh, { files: generates(into), config: { checks: undefined } });
    expect(status.verification).toMatchObject({ newFailures: ['a.test.js > is one'] });
  });
});

describe("a variable that leads into the user's checkout leads into the run's", () => {
  test.each([
    ['PATH', 'bin', 'tool', 'echo "exit 1" >> bin/tool'],
    ['NODE_PATH', 'lib', `node -e 'require("value")'`, 'rm -r lib'],
    ['PROJECT_ROOT', '.', '"$PROJECT_ROOT/bin/tool"', 'echo "exit 1" >> bin/tool'],
  ])('%s', async (name, dir, run, sh) => {
    const repo = makeRepo({ 'bin/tool': '#!/bin/sh\n', 'lib/value.js': '' });
    const value = [path.join(repo, dir), world.env[name]].filter(Boolean).join(':');
    const { status } = await attempt(
      sh,
      { repo, config: { checks: only(run) } },
      { [name]: value },
    );
    expect(status.verification?.checks).toMatchObject([{ outcome: 'failed' }]);
  });
});

describeWith('cargo', (env) => {
  const files = {
    'Cargo.toml':
      '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    '.gitignore': 'Cargo.lock\n',
    'src/lib.rs': '#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n',
  };

  test.each(['CARGO_TARGET_DIR', 'config.toml'])(
    'a build folder shared by %s is left alone',
    async (by) => {
      const shared = scratchDir();
      const CARGO_HOME = writeFiles(scratchDir(), { [by]: `[build]\ntarget-dir = "${shared}"\n` });
      const { status } = await attempt(
        'sed -i.old "s/1 + 1/1 + 2/" src/lib.rs; rm src/*.old; cargo test',
        { files, config: { checks: undefined } },
        { ...env, CARGO_HOME, ...(by === 'CARGO_TARGET_DIR' && { [by]: shared }) },
      );
      expect(status.verification).toMatchObject({ newFailures: [expect.stringContaining('adds')] });
      expect(fs.readdirSync(shared)).toEqual([]);
      expect(changedFiles(status.repo, `refs/quintet/${status.id}/work`)).toEqual(['src/lib.rs']);
    },
  );
});

test("`copy` keeps links, and they lead to the checkout's files", async () => {
  const outside = writeFiles(scratchDir(), { env: 'KEY=1' });
  const repo = writeFiles(makeRepo({ '.gitignore': 'node_modules\n.env\n', 'lib/index.js': '' }), {
    'node_modules/tool/cli.js':
      '#!/usr/bin/env node\nrequire("./main"); require("lib"); require("abs")',
    'node_modules/tool/main.js': '',
    'node_modules/.bin/.keep': '',
  });
  const links = {
    'node_modules/.bin/tool': '../tool/cli.js',
    'node_modules/lib': '../lib',
    'node_modules/abs': `${repo}/lib`,
    'node_modules/dangling': 'nothing',
    '.env': path.relative(repo, `${outside}/env`),
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, `${repo}/${name}`);
  const run =
    'grep KEY .env && echo >> .env && node_modules/.bin/tool && cmp lib/index.js node_modules/abs/index.js';
  const config = { copy: ['node_modules', '.env'], checks: only(run) };

  expect(standing((await attempt('echo 1 > lib/index.js', { repo, config })).status)).toBe('done');
  expect(standing((await attempt('echo "throw 1" > lib/index.js', { repo, config })).status)).toBe(
    'stuck',
  );
  expect([fs.readFileSync(`${outside}/env`, 'utf8'), git(repo, 'diff')]).toEqual(['KEY=1', '']);
});

test("`copy` never puts the user's code in the place of a package that the change deletes", async () => {
  const repo = makeRepo({ '.gitignore': 'node_modules\n', 'calc/index.js': '' });
  fs.mkdirSync(`${repo}/node_modules`);
  fs.symlinkSync('../calc', `${repo}/node_modules/calc`);
  const config = { copy: ['node_modules'], checks: only(`node -e 'require("calc")'`) };
  const { status } = await attempt('rm -r calc', { repo, config });
  expect(status.verification?.checks).toMatchObject([{ outcome: 'failed' }]);
});

test('`copy` does not overwrite what set-up made, when a red test is run again', async () => {
  const repo = makeRepo({
    '.gitignore': 'gen\n',
    source: '',
    ...suite({ empty: `fs.statSync('gen/out').size === 0` }),
  });
  writeFiles(repo, { 'gen/out': '' });
  const config = { copy: ['gen'], setup: 'cp source gen/out', checks: only('node --test') };
  const { status } = await attempt('echo 1 > source', { repo, config });
  expect(status.verification).toMatchObject({ newFailures: ['a.test.js > empty'], flaky: [] });
});

test('`close` keeps what was made in worktrees of the work checkout', async () => {
  const { id, status, repo } = await world.run();
  const [beside, apart] = [path.join(status.worktree!, '../try'), scratchDir()];
  for (const dir of [beside, apart]) git(status.worktree!, 'worktree', 'add', '--detach', dir);
  writeFiles(beside, { 'notes.txt': 'Mine' });
  const commit = commitFiles(apart, { 'mine.txt': '' });
  await world.client.close(id);

  expect(git(repo, 'for-each-ref', '--points-at', commit)).toContain(`refs/quintet/${id}/kept/`);
  const setAside = path.join(world.home, 'runs', id, 'set-aside');
  expect(fs.readdirSync(setAside, { recursive: true })).toContainEqual(
    expect.stringMatching(/try\/notes.txt$/),
  );
});
