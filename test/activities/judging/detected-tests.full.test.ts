// With detected checks, "verified" needs the tests of what was changed to have run.
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { shellWord } from '../../../src/domain/text.js';
import { makeRepo } from '../../support/repo.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const config = { checks: undefined, limits: { rounds: 1 } };

const scripts = (dir: string, all: Record<string, string>) => ({
  [path.join(dir, 'package.json')]: JSON.stringify({ scripts: all }),
});
const project = (dir: string) => ({
  ...scripts(dir, { test: 'node --test a.test.js' }),
  [path.join(dir, 'a.test.js')]: `require('node:test')('sums', () => require('./sum.js'));`,
  [path.join(dir, 'sum.js')]: '',
});
const writing = (files: Record<string, string>) => ({
  implementer: [{ sh: `cp -R ${shellWord(writeFiles(scratchDir(), files))}/. .` }],
});
const BREAKS_API = writing({ 'api/sum.js': 'throw 1;' });

test('a test script that passes with no test to be seen is warned of', async () => {
  const files = scripts('.', { test: 'if [ -n "$DB" ]; then node --test; fi' });
  const { status } = await world.run({ files, config });
  expect(status.warnings).toEqual([expect.stringContaining('saw no test run')]);
});

describe('is unverified, and says why', () => {
  test.each<[string, Record<string, string>, RegExp]>([
    ['lint alone', scripts('.', { lint: 'true' }), /no test ran/],
    [
      'a test script that only lints',
      { ...scripts('.', { test: './next lint' }), next: '#!/bin/sh' },
      /no test ran/,
    ],
    ['a runner that finds nothing', scripts('.', { test: 'node --test' }), /no test ran/],
    ['tests that only watch', scripts('.', { test: 'nodemon run.js' }), /npm run test: .*watches/],
  ])('%s', async (_, files, why) => {
    const { status, answer } = await world.run({ files, config });
    expect(status.gates).toMatchObject([{ kind: 'unverified', text: expect.stringMatching(why) }]);
    expect((await answer('accept')).result).toMatchObject({ verified: false });
  });

  test('a touched project of a kind that gets no checks', async () => {
    const files = { ...project('.'), 'api/manage.py': '', 'api/shop/tests.py': '' };
    const { status } = await world.run({
      files,
      script: writing({ 'api/shop/views.py': '' }),
      config,
    });
    expect(status.gates).toMatchObject([
      { text: expect.stringMatching(/manage.py test: the tests in api/) },
    ]);
  });

  test('a project that the change adds', async () => {
    const { status } = await world.run({
      files: project('.'),
      script: writing(project('api')),
      config,
    });
    expect(status.gates).toMatchObject([
      { text: expect.stringMatching(/tests in api were not run/) },
    ]);
  });

  test('a team, which is asked once', async () => {
    const files = scripts('.', { lint: 'true' });
    const { id, status, answer } = await world.run({ files, config, graph: [{ key: 'a' }] });
    expect(status.gates).toMatchObject([{ kind: 'unverified' }]);
    expect(status.subIssues).toMatchObject([{ state: 'integrated' }]);
    expect(await answer('accept')).toMatchObject({ id, result: { verified: false } });
  });
});

describe('tests in a folder of their own', () => {
  const failure = { newFailures: ['api/a.test.js > sums'] };

  test('run when the run starts there', async () => {
    const repo = makeRepo({ ...scripts('.', { lint: 'true' }), ...project('api') });
    const request = { repo: path.join(repo, 'api') };
    const { status } = await world.run({ repo, request, script: BREAKS_API, config });
    expect(status.verification).toMatchObject(failure);
  });

  test('run as the base defined them, when the change touches it', async () => {
    const files = { ...project('.'), ...project('api'), ...project('web') };
    const script = writing({ 'api/sum.js': 'throw 1;', ...scripts('api', {}) });
    const { status } = await world.run({ files, script, config });
    expect(status.verification).toMatchObject({
      ...failure,
      checks: [{ name: 'test' }, { name: 'test:api' }],
    });
  });

  test('verify a change, though the root has no project', async () => {
    const script = writing({ 'api/sum.js': '// Sound.' });
    const { status } = await world.run({ files: project('api'), script, config });
    expect(standing(status)).toBe('done');
    expect(status.result).toMatchObject({ verified: true });
  });
});
