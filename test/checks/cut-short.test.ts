// Results that are missing or partial vouch for nothing, whatever the exit code.
import { describe, expect, test } from '@jest/globals';
import type { Check } from '../../src/domain/verdicts/check.js';
import { verificationOf } from '../../src/domain/verdicts/comparison.js';
import type { Environment } from '../../src/domain/environment.js';
import {
  check,
  checkout,
  describeWith,
  nodeCheckout,
  pinnedCheck,
  run,
  verdictOn,
} from './support.js';

const XML = '<testsuite name="s"><testcase name="t"/></testsuite>';

async function expectUnverified(root: string, what: Check, detail: RegExp, env?: Environment) {
  const result = await run(root, what, env);
  expect(verdictOn(what, result, result)).toMatchObject({
    outcome: 'unverified',
    detail: expect.stringMatching(detail),
  });
  return result;
}

describe('a JUnit file, with exit code 0', () => {
  test.each([
    ['true', /out\/\*\.xml was not written/],
    [': > out/a.xml', /out\/a\.xml is empty/],
    ['cp good out/a.xml; head -c 30 good > out/b.xml', /out\/b\.xml .*unclosed tag/],
    ['iconv -t UTF-16 good > out/a.xml', /out\/a\.xml is not UTF-8/],
    ['iconv -t UTF-16BE good > out/a.xml', /out\/a\.xml is not UTF-8/],
    ['echo "<testsuites/>" > out/a.xml', /out\/\*\.xml holds no test/],
  ])('from `%s` is unverified and named, whatever the base had', async (command, detail) => {
    const root = checkout({ good: XML, 'out/.keep': '' });
    const what = check(command, { junit: 'out/*.xml' });
    const result = await expectUnverified(root, what, detail);

    const base = await run(root, { ...what, run: 'cp good out/a.xml' });
    const evidence = [{ check: what, base, run: result }];
    expect(verificationOf('tree', evidence, { mustPass: [], redLastRound: [] })).toMatchObject({
      checks: [{ outcome: 'unverified' }],
      vanished: [],
    });
  });
});

test.each([
  ['./a.sh', 'passed'],
  ['./a.sh && ./b.sh', 'unverified'],
  ['./mvnw test', 'unverified'],
  ['./mvnw -fae test', 'unverified'],
  ['./gradlew test --continue', 'passed'],
  ['for p in a b; do ./a.sh || exit; done', 'unverified'],
])('known failures in the JUnit file of `%s`: %s', async (command, outcome) => {
  const script = `#!/bin/sh\necho '${XML.replace('/>', '/><testcase name="u"><failure/></testcase>')}' > a.xml; exit 1`;
  const root = checkout({
    'a.sh': '#!/bin/sh\n./runner',
    runner: script,
    mvnw: script,
    gradlew: script,
    'pom.xml': '<modules>',
  });
  const what = pinnedCheck(root, command, { junit: 'a.xml' });
  const red = await run(root, what);
  expect(verdictOn(what, red, red)?.outcome).toBe(outcome);
});

describe('a runner that ends early', () => {
  const EXITS = `it('first', () => {});
    it('exits', async () => { await new Promise(setImmediate); process.exit(0); });
    it('never runs', () => { throw 1; });`;

  test.each([
    ['jest', 'jest -i', EXITS],
    ['mocha', 'mocha a.test.js', EXITS],
    ['node:test', 'node --test a.test.js', `const { it } = require('node:test'); ${EXITS}`],
    ['jest', 'jest -c nothing.json || true', ''],
  ])('%s, as `%s`', async (runner, script, text) => {
    const root = nodeCheckout({ test: script }, { 'a.test.js': text });
    await expectUnverified(root, check('npm test'), RegExp(`^${runner} ended before`));
  });

  test('mocha stops at a file that does not load, so that excuses nothing', async () => {
    const root = nodeCheckout(
      { test: 'node --test ok.js; mocha' },
      { 'ok.js': '', 'test/a.js': 'throw 1', 'test/b.js': "it('b', () => {});" },
    );
    await expectUnverified(root, check('npm test'), /may not have run/);
  });

  describeWith('pytest', (env) => {
    test.each(['os._exit(0)', 'pytest.exit("enough", 0)'])('pytest, at %s', async (exit) => {
      const root = checkout({
        'test_a.py': `import os, pytest\ndef test_a(): pass\ndef test_b(): ${exit}\ndef test_c(): assert 0`,
      });
      await expectUnverified(root, check('pytest'), /^pytest ended before/, env);
    });
  });
});
