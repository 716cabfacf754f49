// A package that was red at the base must not keep the next from being tested.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { globSync } from 'tinyglobby';
import type { Environment } from '../../src/domain/environment.js';
import { scratchEnv, writeFiles } from '../support/scratch.js';
import {
  checkout,
  describeWithLatest,
  manifest,
  pinnedCheck,
  run,
  statuses,
  verdictOn,
} from './support.js';

type Files = Record<string, string>;

const suite = (body: string) =>
  `const { it } = require('node:test'); it('fine', () => {}); it('sums', () => { ${body} });`;
const member = (name: string, rest = {}, test = 'node --test') => ({
  [`p/${name}/package.json`]: manifest({ test }, { name, version: '1.0.0', ...rest }),
});
/** `b` depends on `a`, which is red. */
const packages = (script: string, rest = {}): Files => ({
  'package.json': manifest(
    { test: script },
    { name: 'top', private: true, workspaces: ['p/*'], ...rest },
  ),
  '.gitignore': 'node_modules\n.turbo\n.nx\n.wireit\n',
  ...member('a'),
  ...member('b', { dependencies: { a: '1.0.0' } }),
  'p/a/a.test.js': suite('throw 1;'),
  'p/b/b.test.js': suite(''),
});

async function expectEveryPackageJudged(root: string, env: Environment = {}) {
  const check = pinnedCheck(root, 'npm test');
  const base = await run(root, check, env);
  expect(statuses(base)).toMatchObject({
    'p/a/a.test.js > sums': 'failed',
    'p/b/b.test.js > sums': 'passed',
  });
  expect(base.exitCode).toBe(1);
  expect(verdictOn(check, base, base)).toMatchObject({
    outcome: 'passed',
    detail: '3 green tests, 1 known failure',
  });

  writeFiles(root, { 'p/b/b.test.js': suite('throw 2;') });
  expect(verdictOn(check, base, await run(root, check, env))).toMatchObject({
    outcome: 'failed',
    detail: '1 red test',
    failures: [{ id: 'p/b/b.test.js > sums' }],
  });
}

test.each([
  'node --test p/a/*.js && node p/b/b.test.js',
  'for p in p/*; do (cd $p && node *.js) || exit; done',
  'node all.js',
  'make a b',
])('`%s` goes on after a red test', async (script) => {
  const root = checkout({
    ...packages(script),
    'all.js': `for (const p of 'ab') require('child_process').execSync('node --test', { cwd: 'p/' + p });`,
    Makefile: 'a b:\n\tcd p/$@ && node --test\n',
  });
  await expectEveryPackageJudged(root);
});

test('what stays red when the tests are set aside is not put down to them', async () => {
  const root = checkout({
    ...packages('node all.js'),
    'all.js': `require('child_process').execSync('node --test p/a/a.test.js && node step.js');`,
    'step.js': '',
  });
  const check = pinnedCheck(root, 'npm test');
  const base = await run(root, check);
  writeFiles(root, { 'step.js': 'throw 1' });
  const broken = await run(root, check);
  expect(verdictOn(check, base, broken)?.outcome).toBe('failed');
  expect(verdictOn(check, broken, broken)).toMatchObject({
    outcome: 'unverified',
    detail: expect.stringContaining('may not have run'),
  });
});

test('a task runner whose cache cannot be turned off sees the red exit', async () => {
  const root = checkout({
    ...packages('./lage test'),
    lage: '#!/bin/sh\nnode --test p/a/a.test.js && touch cached',
  });
  const check = pinnedCheck(root, 'npm test');
  const red = await run(root, check);
  expect(globSync('cached', { cwd: root })).toEqual([]);
  expect(verdictOn(check, red, red)?.outcome).toBe('unverified');
});

describeWithLatest((env, project) => {
  const afterDependencies = { test: { dependsOn: ['^test'], cache: true, inputs: [] } };
  const wireit = (dependencies: string[]) => ({
    wireit: { test: { command: 'node --test', dependencies, files: [], output: [] } },
  });
  const lockfile = JSON.stringify({ lockfileVersion: 3, packages: {} });
  const turbo = (script: string) => ({
    ...packages(script, { packageManager: 'npm@11.0.0' }),
    'package-lock.json': lockfile,
    'turbo.json': JSON.stringify({
      tasks: { test: { dependsOn: ['^test'], inputs: ['package.json'] } },
    }),
  });
  const nx = {
    'package-lock.json': lockfile,
    'nx.json': JSON.stringify({ targetDefaults: afterDependencies }),
  };

  test('a native turbo on PATH does not use its cache either', async () => {
    const root = project(turbo('turbo run test'));
    const [native = ''] = globSync('@turbo/*/bin/turbo', {
      cwd: `${root}/../node_modules`,
      absolute: true,
    });
    const PATH = `${path.dirname(native)}:${env.PATH}`;
    expect(await run(root, 'turbo run test', { ...env, PATH })).toMatchObject({
      onlyTestsFailed: true,
    });
    expect(globSync('.turbo/cache/*', { cwd: root, dot: true })).toEqual([]);
  });

  // Where there is a cache, its key leaves out the tests, so the second run would be a hit.
  test.each<[string, Files]>([
    ['turbo', turbo('turbo run test')],
    ['turbo, told to use its cache', turbo('turbo run test --cache=local:rw')],
    ['nx', { ...packages('nx run-many -t test -p a b'), ...nx }],
    ['lerna', { ...packages('lerna run test'), ...nx, 'lerna.json': '{"version":"1.0.0"}' }],
    [
      'pnpm',
      {
        ...packages('pnpm -r --workspace-concurrency=1 test'),
        'pnpm-workspace.yaml': 'packages: [p/*]\nverifyDepsBeforeRun: false',
      },
    ],
    ['yarn', packages('yarn --offline workspaces run test')],
    [
      'wireit',
      {
        ...packages('npm test -w b'),
        ...member('a', wireit([]), 'wireit'),
        ...member('b', wireit(['../a:test']), 'wireit'),
      },
    ],
  ])('%s tests every package, each time', async (_, files) => {
    const root = project(files);
    execFileSync('git', ['init', '-q'], { cwd: root, env: scratchEnv() });
    await expectEveryPackageJudged(root, env);
    expect(globSync(['.turbo/cache/*', '**/.wireit/*/cache/**'], { cwd: root, dot: true })).toEqual(
      [],
    );
  });
});
