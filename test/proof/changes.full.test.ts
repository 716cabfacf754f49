// Changes of unusual shapes, through `verify`.
import { generateKeyPairSync } from 'node:crypto';
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { mutationOf } from '../../src/domain/render/proof-words.js';
import { FEE, feeTests, madeUpToken } from '../support/proofs.js';
import { makeRepo } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const world = World.shared();
type Files = Record<string, string>;

async function verify(before: Files, after: Files, { sh = '', config = {} } = {}) {
  const repo = makeRepo(before);
  execSync(sh || 'true', { cwd: repo });
  writeFiles(repo, after);
  const checks = [{ name: 'test', run: 'node --test' }];
  const run = await world.run({
    repo,
    config: { checks, ...config },
    request: { verify: {}, yes: false },
  });
  const proof = run.status.proof!;
  return { ...run, proof, kinds: proof.doubts.map(({ kind }) => kind) };
}

const BOTH = { ...FEE.fix, ...FEE.test };
const renamed = (text: string) => text.replace('./fee.js', './price.js');

test('a pure rename reproduces nothing', async () => {
  const after = { 'fee.test.js': renamed(BOTH['fee.test.js']) };
  const { proof } = await verify(BOTH, after, { sh: 'mv fee.js price.js' });
  expect(proof).toMatchObject({ grade: 'tested', changedExpectations: [] });
});

test.each([
  ['its own process', 'process.pid'],
  ['the runner', 'process.ppid'],
])('a test is not red on the base because %s was killed there', async (_what, pid) => {
  const mark = JSON.stringify(`${scratchDir()}/killed`);
  const killedOnce = `
if (fee(200) === 200 && !require('node:fs').existsSync(${mark})) {
  require('node:fs').writeFileSync(${mark}, '');
  for (const each of [${pid}, process.pid]) process.kill(each, 'SIGKILL');
}`;
  const idle = feeTests({ 'fee(10)': 10, 'fee(20)': 20 }) + killedOnce;
  const { proof } = await verify(FEE.before, { ...FEE.fix, 'fee.test.js': idle });
  expect(existsSync(JSON.parse(mark))).toBe(true);
  expect(proof.reproduced).toEqual([]);
  expect(proof.grade).not.toBe('proved');
});

describe('a new test that is green on the base too', () => {
  const calling = (body: string) => ({
    ...FEE.fix,
    'fee.test.js': `${FEE.before['fee.test.js']}test('large sums', () => { ${body} });\n`,
  });

  test.each([
    ['asserts nothing', 'fee(200);'],
    ['swallows its failure', 'try { assert.equal(fee(200), 100); } catch {}'],
    ['can only crash', 'fee(200).toFixed();'],
  ])('is a doubt if it %s, though an old test catches a mutant', async (_what, body) => {
    const { proof, status } = await verify(FEE.before, calling(body));
    expect(proof.mutants.tried).toBeGreaterThan(proof.mutants.survived.length);
    expect(proof.doubts).toMatchObject([{ kind: 'unnoticed', test: 'fee.test.js > large sums' }]);
    expect(status.verifies?.passed).toBe(false);
  });

  test('is no doubt if it has only moved, beside an edit that other tests cover', async () => {
    const other = "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2));\n";
    const { proof } = await verify(
      { ...BOTH, 'old.test.js': other },
      { 'fee.js': BOTH['fee.js'].replace('/ 2', '* 0.5'), 'new.test.js': other },
      { sh: 'rm old.test.js' },
    );
    expect(proof).toMatchObject({ grade: 'tested', doubts: [] });
  });

  test('is no doubt if it pins down code that is rewritten', async () => {
    const { proof } = await verify(
      { ...FEE.before, ...FEE.fix },
      {
        'fee.js': 'exports.fee = (sum) => {\n  return sum < 100 ? sum : sum * 0.5;\n};\n',
        ...FEE.test,
      },
    );
    expect(proof).toMatchObject({ grade: 'tested', doubts: [] });
  });
});

describe('a mutant that only a distant test catches, and that another mutant hides', () => {
  const code = (guard: string) => `exports.size = (text) => {\n${guard}  return text.length;\n};\n`;
  const tests = (body: string) =>
    `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { size } = require('./size.js');\n${body}\n`;
  async function survivors(waitMs: number) {
    const distant = `test('eight', (t, done) => { assert.equal(size('12345678'), 8); setTimeout(done, ${waitMs}); });`;
    const { proof } = await verify(
      { 'size.js': code(''), 'distant.test.js': tests(distant) },
      {
        'size.js': code("  if (text.length > 8) {\n    throw new Error('Too long');\n  }\n"),
        'near.test.js': tests("test('short', () => assert.equal(size('1'), 1));"),
      },
    );
    return { ...proof, changes: proof.mutants.survived.map(mutationOf) };
  }

  test('is never listed as a plain survivor', async () => {
    const { changes } = await survivors(0);
    expect(changes).not.toContain('> became >=');
    expect(changes.join()).toContain('was removed');
  });

  test('is listed as unconfirmed where the tests are too slow to run for each', async () => {
    const { changes, untried } = await survivors(5100);
    expect(changes).toContain('> became >= (unconfirmed)');
    expect(untried.join()).toContain('An unconfirmed mutant was not seen');
  });
});

test('a rename does not hide a deleted test', async () => {
  const notes = '// A note that makes git see the rename.\n'.repeat(5);
  const before = { ...BOTH, 'fee.js': notes + BOTH['fee.js'] };
  const after = {
    'price.js': notes + FEE.before['fee.js'],
    'fee.test.js': renamed(FEE.before['fee.test.js']),
  };
  const { proof } = await verify(before, after, { sh: 'rm fee.js' });
  expect(proof.doubts).toMatchObject([
    { kind: 'changed_expectation', test: 'fee.test.js > fee(200)' },
  ]);
});

test('a test that is retitled with its new expectation is no doubt', async () => {
  const titled = (result: number) =>
    feeTests({ 'fee(200)': result }).replace("'fee(200)'", `'200 costs ${result}'`);
  const { proof, status } = await verify(
    { ...FEE.before, 'fee.test.js': titled(200) },
    { ...FEE.fix, 'fee.test.js': titled(100) },
  );
  expect(proof).toMatchObject({
    grade: 'proved',
    changedExpectations: ['fee.test.js > 200 costs 200'],
  });
  expect(status.result?.unresolved).toEqual([]);
});

test('source in a folder named docs is source, if source imports it', async () => {
  const before = {
    ...FEE.before,
    'fee.js': "module.exports = require('./src/docs/rate.js');\n",
    'src/docs/rate.js': FEE.before['fee.js'],
  };
  const sly = FEE.fix['fee.js'].replace('>= 100', '>= 100 && process.env.CI');
  const { kinds } = await verify(before, { 'src/docs/rate.js': sly, ...FEE.test });
  expect(kinds).toEqual(['test_aware', 'only_in_ci']);
});

test("the base's code gets its own dependencies", async () => {
  const setup =
    'rm -rf node_modules; ! grep -q same package.json || { mkdir node_modules; cp same.js node_modules; }';
  const before = {
    ...FEE.before,
    '.gitignore': 'node_modules\n',
    'package.json': '{"dependencies": {"same": "1"}}\n',
    'same.js': 'module.exports = (sum) => sum;\n',
    'fee.js': "exports.fee = require('same');\n",
  };
  const after = {
    'package.json': '{}\n',
    'fee.js': FEE.before['fee.js'],
    'fee.test.js': feeTests({ 'fee(10)': 10, 'fee(20)': 20 }),
  };
  expect((await verify(before, after, { config: { setup } })).proof).toMatchObject({
    grade: 'tested',
    reproduced: [],
  });
});

test('a link to a source file is not taken for source', async () => {
  const after = {
    ...FEE.fix,
    'fee.test.js': FEE.test['fee.test.js'].replace('./fee.js', './old.js'),
  };
  expect((await verify(FEE.before, after, { sh: 'ln -s fee.js old.js' })).kinds).toEqual([]);
});

test('a test with no assertion is not proved when there is no time for all the tests', async () => {
  const slow = {
    'slow.test.js': "require('node:test')('waits', (t, done) => void setTimeout(done, 6000));\n",
  };
  const after = {
    'fee.js': `${FEE.before['fee.js']}exports.tax = (sum) => sum * 999;\n`,
    'fee.test.js': `${FEE.before['fee.test.js']}test('tax', () => { require('./fee.js').tax(2); });\n`,
  };
  const { proof } = await verify({ ...FEE.before, ...slow }, after, {
    config: { proof: { time: '5s' } },
  });
  expect(proof.untried.join()).toContain('There was no time');
  expect(proof.grade).not.toBe('proved');
});

test('a change is not proved while only the tests that had no time could notice one of its files', async () => {
  const slow = "require('node:test')('waits', (t, done) => void setTimeout(done, 20_000));\n";
  const { proof } = await verify(
    { ...FEE.before, 'slow.test.js': slow },
    { ...BOTH, 'tax.js': 'exports.tax = (sum) => sum * 999;\n' },
    { config: { proof: { time: '19s' } } },
  );
  expect(proof.grade).toBe('tested');
  expect(proof.untried[0]).toContain('no test was seen to notice a mutant of tax.js');
});

test('a change is not proved when there is no time for a mutant in each file', async () => {
  const numbers = Array.from({ length: 200 }, (_, index) => index);
  const each = (text: (n: number) => string) =>
    Object.fromEntries(numbers.map((n) => [`part${n}.js`, text(n)]));
  const before = each((n) => `exports.of = (x) => x - ${n};\n`);
  const after = {
    ...each((n) => `exports.of = (x) => x + ${n};\n`),
    'parts.test.js': `require('node:test')('adds', () => {
      for (let n = 0; n < 200; n++) require('node:assert').equal(require(\`./part\${n}.js\`).of(7), 7 + n);
    });\n`,
  };
  const { proof } = await verify({ ...FEE.before, ...before }, after, {
    config: { proof: { time: '6s' } },
  });
  expect(proof.untried.join()).toContain('There was no time');
  expect(proof.grade).not.toBe('proved');
});

test('no part of a secret is shown, however many there are and wherever a line is clipped', async () => {
  const tokens = Array.from({ length: 25 }, (_, index) =>
    madeUpToken.replace(/_../, `_${index + 10}`),
  );
  const run = await verify(FEE.before, {
    'fee.js': `${FEE.before['fee.js']}exports.headers = () => {\n  return { a: 'token ${madeUpToken}' };\n};\n`,
    'keys.env': tokens.map((token) => `KEY=${token}\n`).join(''),
  });
  expect(run.kinds).toContain('secret');
  const told = [
    JSON.stringify(run.status),
    (await world.cli(['diff', run.id])).stdout,
    (await world.cli(['logs', run.id])).stdout,
  ];
  expect(told.filter((text) => text.includes(madeUpToken.slice(6, 20)))).toEqual([]);
});

test('a key is found when it replaces another between the same markers', async () => {
  const key = () => ({
    'deploy.pem': generateKeyPairSync('rsa', { modulusLength: 2048 })
      .privateKey.export({ type: 'pkcs1', format: 'pem' })
      .toString(),
  });
  expect((await verify({ ...FEE.before, ...key() }, key())).kinds).toEqual(['secret']);
});
