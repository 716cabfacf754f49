import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { scratchEnv, writeFiles } from '../support/scratch.js';
import {
  checkout,
  describeWithLatest,
  manifest,
  messageOfTest,
  nodeCheckout,
  run,
  statuses,
} from './support.js';

/** The same suite for every runner. Its last test starts a runner that must not be heard. */
const SUITE = `
  describe('sums', () => {
    it('fails', () => { throw new Error('one is not two'); });
    it('adds', () => {});
    it('adds', () => {});
    it.skip('waits', () => {});
  });
  it('starts a runner', () => {
    if (JSON.stringify(process.env).includes('quintet-check-')) throw new Error('probes are visible');
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
    process.getBuiltinModule('child_process').execSync('node --test inner.cjs', { env });
  });`;
const INNER = { 'inner.cjs': `require('node:test')('inner', () => {});` };
const RESULTS = {
  'test/a.test.js > sums > fails': 'failed',
  'test/a.test.js > sums > adds': 'passed',
  'test/a.test.js > sums > adds (2)': 'passed',
  'test/a.test.js > sums > waits': 'skipped',
  'test/a.test.js > starts a runner': 'passed',
};
const BROKEN = { 'test/broken.test.js': `throw new Error('cannot load');` };
const WITH_BROKEN = { ...RESULTS, 'test/broken.test.js': 'failed' };

async function expectSuite(
  root: string,
  command: string,
  expected: Record<string, string>,
  env = {},
) {
  const result = await run(root, command, env);
  expect(statuses(result)).toEqual(expected);
  expect(result).toMatchObject({ exitCode: 1, onlyTestsFailed: command !== './all.sh' });
  expect(result.unreported).toBeUndefined();
  expect(result.output).toContain('one is not two');
  expect(messageOfTest(result, 'test/a.test.js > sums > fails')).toContain('one is not two');
  return result;
}

describe('jest', () => {
  test('behind scripts that set NODE_OPTIONS and ask to bail', async () => {
    const root = nodeCheckout(
      { build: 'true', test: 'npm run build && NODE_OPTIONS=--no-warnings jest -i --bail test/' },
      { 'test/a.test.js': SUITE, ...BROKEN, ...INNER },
    );
    const result = await expectSuite(root, 'npm test', WITH_BROKEN);
    expect(messageOfTest(result, 'test/broken.test.js')).toContain('cannot load');
  });

  test('no tests are an empty list, and a broken config is no report', async () => {
    const root = nodeCheckout({}, { 'bad.json': '{' });
    expect((await run(root, 'node_modules/.bin/jest')).tests).toEqual([]);
    expect((await run(root, 'node_modules/.bin/jest -c bad.json')).tests).toBeNull();
  });
});

describe('vitest', () => {
  const files = { 'test/a.test.js': SUITE, ...BROKEN, ...INNER };

  test('keeps the configured reporters and ignores a configured bail', async () => {
    const root = nodeCheckout(
      { test: 'vitest' },
      {
        ...files,
        'mine.mjs': `export default class { onFinished() { console.log('mine ran'); } }`,
        'vitest.config.mjs': `export default { cacheDir: '.cache', test: { globals: true, bail: 1,
          testTimeout: 60000, reporters: ['default', './mine.mjs', ['junit', { outputFile: 'out.xml' }]] } };`,
      },
    );
    const result = await expectSuite(root, 'npm test', WITH_BROKEN);
    expect(result.output).toContain('mine ran');
    expect(existsSync(`${root}/out.xml`)).toBe(true);
  });

  test('an unhandled error is a failure, and no tests are an empty list', async () => {
    const root = nodeCheckout(
      { test: 'vitest run --globals --no-cache' },
      {
        'a.test.js': `it('leaks', async () => { Promise.reject(new Error('x')); await new Promise(setImmediate); });`,
      },
    );
    const result = await run(root, 'npm test');
    expect(statuses(result)).toEqual({
      'a.test.js > leaks': 'passed',
      'unhandled errors': 'failed',
    });
    expect(result.output).toContain('Test Files');
    expect((await run(root, 'npm test -- nothing')).tests).toEqual([]);
  });
});

describeWithLatest((env, project) => {
  test('vitest, with its own reporter or the configured ones', async () => {
    const root = project({ 'test/a.test.js': SUITE, ...BROKEN, ...INNER });
    const plain = await expectSuite(root, 'vitest --globals --bail 1', WITH_BROKEN, env);
    expect(plain.output).toContain('Test Files');

    writeFiles(root, {
      'mine.mjs': `export default class { onTestRunEnd() { console.log('mine ran'); } }`,
      'vitest.config.mjs': `export default { test: { globals: true, testTimeout: 60000,
        reporters: ['default', './mine.mjs', ['junit', { outputFile: 'out.xml' }]] } };`,
    });
    expect((await expectSuite(root, 'vitest', WITH_BROKEN, env)).output).toContain('mine ran');
    expect(existsSync(`${root}/out.xml`)).toBe(true);
  });

  test.each(['', '--test-isolation=none', '--test-force-exit'])('node --test %s', async (flag) => {
    const root = project({
      'test/a.test.js': `const { describe, it } = require('node:test'); ${SUITE}`,
      ...INNER,
    });
    await expectSuite(root, `node --test ${flag}`, RESULTS, env);
  });
});

describe('mocha', () => {
  test.each([
    'cross-env NODE_OPTIONS=--no-warnings mocha',
    'mocha --bail --expose-gc',
    'mocha --parallel --jobs 2',
  ])('as %s', async (script) => {
    const files = {
      'test/a.test.js': SUITE,
      '.mocharc.json': '{"bail":true,"timeout":0}',
      ...INNER,
    };
    await expectSuite(nodeCheckout({ test: script }, files), 'npm test', RESULTS);
  });

  test('a file that does not load fails, and no files are an empty list', async () => {
    const root = nodeCheckout({}, BROKEN);
    const result = await run(root, 'node_modules/.bin/mocha');
    expect(statuses(result)).toEqual({ 'test/broken.test.js': 'failed' });
    expect(messageOfTest(result, 'test/broken.test.js')).toContain('cannot load');
    expect((await run(root, 'node_modules/.bin/mocha nothing')).tests).toEqual([]);
  });
});

describe('node:test', () => {
  const header = `const { describe, it, test, run } = require('node:test');`;
  const files = { 'test/a.test.js': header + SUITE, ...BROKEN, ...INNER };

  test.each([
    ['node --test', WITH_BROKEN],
    ['node --test --test-reporter=spec test/*.js', WITH_BROKEN],
    ['node test/a.test.js', RESULTS],
    ['./all.sh', RESULTS],
  ])('as %s', async (command, expected) => {
    const root = checkout({
      ...files,
      'all.sh': '#!/bin/sh\nNODE_OPTIONS= node all.js',
      'all.js': `${header} run({ files: ['test/a.test.js'] }).on('test:fail', () => (process.exitCode = 1))
        .compose(require('node:test/reporters').tap).pipe(process.stdout);`,
    });
    await expectSuite(root, command, expected);
  });

  test('subtests, plain scripts and a killed file', async () => {
    const root = checkout({
      'test/sub.js': `${header} test('parent', async (t) => {
        await t.test('good', () => {}); await t.test('bad', () => { throw 1; }); });
        test('own', async (t) => { await t.test('good', () => {}); throw 1; }); test.todo('later');`,
      'test/plain.js': '',
      'test/killed.js': `process.kill(process.pid, 'SIGKILL');`,
    });
    expect(statuses(await run(root, 'node --test'))).toEqual({
      'test/sub.js > parent > good': 'passed',
      'test/sub.js > parent > bad': 'failed',
      'test/sub.js > own > good': 'passed',
      'test/sub.js > own': 'failed',
      'test/sub.js > later': 'skipped',
      'test/plain.js': 'passed',
      'test/killed.js': 'failed',
    });
  });

  test('no tests are an empty list', async () => {
    expect((await run(checkout({ 'a.txt': '' }), 'node --test')).tests).toEqual([]);
  });

  test('ids in workspaces start at the root', async () => {
    const member = (name: string) => ({
      [`packages/${name}/package.json`]: manifest({ test: 'node --test' }, { name }),
      [`packages/${name}/x.test.js`]: `${header} test('in ' + __dirname, () => {});`,
    });
    const top = manifest({}, { workspaces: ['packages/*'] });
    const root = checkout({ 'package.json': top, ...member('a'), ...member('b') });
    expect(statuses(await run(root, 'npm test --workspaces'))).toEqual({
      'packages/a/x.test.js > in packages/a': 'passed',
      'packages/b/x.test.js > in packages/b': 'passed',
    });
  });
});

describe('pnpm', () => {
  test.each([
    '--color -r --workspace-concurrency=1 test',
    'run -F "./p/*" --workspace-concurrency=1 test',
  ])('`pnpm %s` goes on after a failure, and still fails', async (args) => {
    const member = (name: string) => ({
      [`p/${name}/package.json`]: manifest(
        { test: 'pnpm run unit', unit: 'node --test' },
        { name },
      ),
      [`p/${name}/x.test.js`]: 'throw 1',
    });
    const root = checkout({
      'package.json': manifest({ test: `pnpm ${args}` }),
      'pnpm-workspace.yaml': 'packages: [p/*]',
      ...member('a'),
      ...member('b'),
    });
    const result = await run(root, 'pnpm test', {
      PATH: `${path.resolve('node_modules/.bin')}:${scratchEnv().PATH}`,
    });
    expect(statuses(result)).toEqual({ 'p/a/x.test.js': 'failed', 'p/b/x.test.js': 'failed' });
    expect(result.exitCode).toBe(1);
  });
});
