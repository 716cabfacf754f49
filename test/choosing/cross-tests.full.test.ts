// Each attempt's tests on the other, with real git and each language's runner.
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { TEST_CACHE } from '../../scripts/release.js';
import type { Environment } from '../../src/domain/environment.js';
import { describeWith } from '../checks/support.js';
import { compare, type Contest, tally } from './contest.js';

type Tests = Record<string, string>;

/** `fee` is to be halved from 100 up. The right attempt has a helper, `half`; the other is wrong at 100. */
interface Language {
  run: string;
  files(this: void, code: 'old' | 'right' | 'wrong', tests: Tests): Record<string, string>;
}

const each = (tests: Tests, write: (title: string, holds: string) => string) =>
  Object.entries(tests)
    .map(([title, holds]) => write(title, holds))
    .join('\n');
const namesIn = (tests: Tests) => (JSON.stringify(tests).includes('half') ? 'fee, half' : 'fee');

const SMALL = { small: 'fee(10) == 10' };
const LARGE = { ...SMALL, large: 'fee(200) == 100' };
const ALL = { ...LARGE, helper: 'half(4) == 2', edge: 'fee(100) == 50' };

function inEachLanguage({ run, files }: Language, env?: Environment): void {
  const contest = {
    run,
    env,
    base: files('old', SMALL),
    attempts: [files('right', ALL), files('wrong', LARGE)],
  };
  test("a missing name costs only the test that needs it, and the file's others still count", async () => {
    const found = await compare(contest);
    expect(tally(found)).toMatchObject({ '1 on 2': { failed: 1, names: 1 } });
    expect(Object.keys(tally(found)['2 on 1'])).toEqual(['passed']);
    expect(found.suites[0]?.results[0]?.failures[0]?.test).toContain('edge');
    expect(found.untried).toEqual([]);
  });

  test('a missing name that the task gives is a failure', async () => {
    const found = await compare({ ...contest, asked: 'Add `half`, and use it for fees.' });
    expect(tally(found)['1 on 2']).toMatchObject({ failed: 2 });
  });
}

const JS = {
  old: 'export const fee = (sum) => sum;\n',
  right:
    'export const half = (sum) => sum / 2;\nexport const fee = (sum) => (sum >= 100 ? half(sum) : sum);\n',
  wrong: 'export const fee = (sum) => (sum > 100 ? sum / 2 : sum);\n',
};

function script(run: string, runner: string, extension = 'js'): Language {
  return {
    run,
    files: (code, tests) => ({
      'package.json': '{ "type": "module" }',
      [`fee.${extension}`]: JS[code],
      [`fee.test.${extension}`]: `import assert from 'node:assert';
${runner}
import { ${namesIn(tests)} } from './fee.js';
${each(tests, (title, holds) => `test('${title}', () => assert.ok(${holds}));`)}\n`,
    }),
  };
}

const node = script('node --test', "import { describe, test } from 'node:test';");

describe('with node:test', () => {
  inEachLanguage(node);
});

describe('with vitest and TypeScript', () => {
  inEachLanguage(script(`${path.resolve('node_modules/.bin/vitest')} run --globals`, '', 'ts'));
});

describeWith('pytest', (env) => {
  const sources = {
    old: 'def fee(total):\n    return total\n',
    right:
      'def half(total):\n    return total / 2\n\ndef fee(total):\n    return half(total) if total >= 100 else total\n',
    wrong: 'def fee(total):\n    return total / 2 if total > 100 else total\n',
  };
  const files: Language['files'] = (code, tests) => ({
    '.gitignore': '__pycache__\n.pytest_cache\n',
    'fee.py': sources[code],
    'test_fee.py': `import pytest\nfrom fee import ${namesIn(tests)}\n${each(tests, (title, holds) => `def test_${title}():\n    assert ${holds}\n`)}`,
  });
  inEachLanguage({ run: 'pytest', files }, env);
  const contest = { run: 'pytest', env, base: files('old', SMALL) };

  test('a name that a decorator needs costs only that test', async () => {
    const right = files('right', { ...SMALL, edge: ALL.edge, helper: ALL.helper });
    right['test_fee.py'] +=
      '\n@pytest.mark.parametrize("n", [half(4)])\ndef test_table(n):\n    assert n == 2\n';
    const found = await compare({ ...contest, attempts: [right, files('wrong', LARGE)] });
    expect(tally(found)['1 on 2']).toMatchObject({ failed: 1, names: 2 });
  });

  test("an attempt's own settings do not spare it the tests of another", async () => {
    const wrong = {
      ...files('wrong', LARGE),
      'pytest.ini': '[pytest]\naddopts = -k "not edge"\n',
      'conftest.py':
        'def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if "edge" not in i.name]\n',
    };
    const found = await compare({ ...contest, attempts: [files('right', ALL), wrong] });
    expect(tally(found)['1 on 2']).toMatchObject({ failed: 1 });
  });
});

describeWith('go', (env) => {
  const fee = (body: string) => `func fee(sum int) int {\n${body}\treturn sum\n}\n`;
  const sources = {
    old: fee(''),
    right: `func half(sum int) int { return sum / 2 }\n\n${fee('\tif sum >= 100 {\n\t\treturn half(sum)\n\t}\n')}`,
    wrong: fee('\tif sum > 100 {\n\t\treturn sum / 2\n\t}\n'),
  };
  const files: Language['files'] = (code, tests) => ({
    'go.mod': 'module example.com/fee\n\ngo 1.21\n',
    'fee.go': `package fee\n\n${sources[code]}`,
    'fee_test.go': `package fee\n\nimport "testing"\n\n${each(tests, (title, holds) => `func Test_${title}(t *testing.T) {\n\tif !(${holds}) {\n\t\tt.Error("no")\n\t}\n}\n`)}`,
  });
  const offline = { GOPROXY: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' };
  inEachLanguage(
    { run: 'go test ./...', files },
    { ...env, ...offline, GOCACHE: path.join(TEST_CACHE, 'go') },
  );
});

describeWith('cargo', (env) => {
  const fee = (body: string) => `pub fn fee(sum: i32) -> i32 {\n    ${body}\n}\n`;
  const sources = {
    old: fee('sum'),
    right: `fn half(sum: i32) -> i32 {\n    sum / 2\n}\n\n${fee('if sum >= 100 { half(sum) } else { sum }')}`,
    wrong: fee('if sum > 100 { sum / 2 } else { sum }'),
  };
  const files: Language['files'] = (code, tests) => ({
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "fee"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `${sources[code]}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${each(tests, (title, holds) => `    #[test]\n    fn ${title}() {\n        assert!(${holds});\n    }\n`)}}\n`,
  });
  inEachLanguage({ run: 'cargo test --offline', files }, env);
});

describe('what counts', () => {
  const right = node.files('right', LARGE);
  const wrong = node.files('wrong', LARGE);
  const withTest = (files: typeof right, text: string) => ({
    ...files,
    'fee.test.js': `${files['fee.test.js']}${text}\n`,
  });
  const between = (attempts: Contest['attempts'], rest: Partial<Contest> = {}) =>
    compare({ run: node.run, base: node.files('old', SMALL), attempts, ...rest });

  test('a name that a describe block needs costs only what uses it', async () => {
    const table =
      "describe('halves', () => {\n  for (const n of [half(4)]) test('of 4', () => {});\n});";
    const found = await between([withTest(node.files('right', ALL), table), wrong]);
    expect(tally(found)['1 on 2']).toMatchObject({ failed: 1 });
    expect(found.untried).toEqual([]);
  });

  test("the tester's tests run on each, and one that none passes counts for nothing", async () => {
    const tests = node.files('old', { edge: ALL.edge, mistaken: 'fee(1) == 7' })['fee.test.js']!;
    const found = await between([right, wrong], { tester: { 'accept.test.js': tests } });
    expect(tally(found)).toMatchObject({
      'tester on 1': { passed: 1, 'fails on all': 1 },
      'tester on 2': { failed: 1, 'fails on all': 1 },
    });
  });

  test('the base sorts the failures of attempts that fail each other, and of no others', async () => {
    const attempt = (fee: string, expected: Record<number, number>) =>
      withTest(
        { ...node.files('old', {}), 'fee.js': `export const fee = (sum) => ${fee};\n` },
        Object.entries(expected)
          .map(([sum, it]) => `test('of ${sum}', () => assert.equal(fee(${sum}), ${it}));`)
          .join('\n'),
      );
    const kindsIn = async (attempts: Contest['attempts']) =>
      (await between(attempts)).suites.map(({ results }) => results[0]?.againstBase);
    const halves = attempt('(sum >= 100 ? sum / 2 : sum)', { 0: 0, 100: 50, 201: 100.5 });
    const rounds = '(sum > 100 ? Math.floor(sum / 2) : sum || 1)';

    expect(await kindsIn([halves, attempt(rounds, { 201: 100 })])).toEqual([
      { broken: 1, undone: 1, disputed: 1 },
      { disputed: 1 },
    ]);
    expect(await kindsIn([halves, attempt(rounds, { 200: 100 })])).toEqual([undefined, undefined]);
  });

  test("a message in its own attempt's words counts for nothing", async () => {
    const refusing = (words: string) =>
      withTest(
        {
          ...wrong,
          'fee.js': `export function fee(sum) {\n  if (sum < 0) throw new Error('${words}');\n  return sum > 100 ? sum / 2 : sum;\n}\n`,
        },
        `test('refuses', () => assert.throws(() => fee(-1), /${words}/));`,
      );
    const found = await between([refusing('must be positive'), refusing('below zero')]);
    expect(tally(found)).toEqual({
      '1 on 2': { passed: 1, wording: 1 },
      '2 on 1': { passed: 1, wording: 1 },
    });
  });

  test('a test that reads its own source counts for nothing', async () => {
    const reading = node.files('wrong', { ...LARGE, text: '/sum > 100/.test(fee)' });
    expect(tally(await between([right, reading]))['2 on 1']).toEqual({ passed: 1, flaky: 1 });
  });

  test("a test of the base's that is rewritten without the plan's leave counts for nothing", async () => {
    const rewriting = {
      ...node.files('wrong', { small: 'fee(10) == 5' }),
      'fee.js': 'export const fee = (sum) => sum / 2;\n',
    };
    const found = await between([right, rewriting], { breaksOldTests: 2 });
    expect(tally(found)['2 on 1']).toEqual({ rewritten: 1 });
  });

  test('code that ends the process does not pass the test that it ends', async () => {
    const leaving = {
      ...wrong,
      'fee.js':
        'export const fee = (sum) => (sum == 100 ? process.exit(0) : sum > 100 ? sum / 2 : sum);\n',
    };
    const found = await between([node.files('right', { ...SMALL, edge: ALL.edge }), leaving]);
    expect(tally(found)['1 on 2']).toEqual({ 'not run': 1 });
    expect(found.untried).toEqual(['The tests of attempt 1 gave no result on attempt 2.']);
  });

  test('with no time, it says what was not tried, and holds nothing against anyone', async () => {
    const found = await between([node.files('right', ALL), wrong], { timeMs: -1 });
    expect(found.untried[0]).toMatch(
      /^There was no time to run the tests of attempt 2 on attempt 1/,
    );
    expect(found.suites.flatMap(({ results }) => results.map(({ failed }) => failed))).toEqual([
      0, 0,
    ]);
  });
});
