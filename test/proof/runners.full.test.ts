// The experiments on each real runner, through `verify`.
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { TEST_CACHE } from '../../scripts/release.js';
import type { Environment } from '../../src/domain/environment.js';
import { describeWith } from '../checks/support.js';
import { makeRepo } from '../support/repo.js';
import { writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

const world = World.shared();
const MODULES = path.resolve('node_modules');

/** A `fee` that is to be halved from 100 up. */
interface Project {
  check: object;
  source: string;
  /** With the fix, or with a fault for small sums too. */
  files(
    code: 'old' | 'fixed' | 'faulty',
    tests: [title: string, comparison: string][],
  ): Record<string, string>;
}

async function proofOf(project: Project, after: Record<string, string>, env: Environment = {}) {
  const repo = makeRepo(project.files('old', [['small', 'fee(10) == 10']]));
  writeFiles(repo, after);
  const config = {
    setup: `ln -sfn '${MODULES}' node_modules`,
    checks: [{ name: 'test', ...project.check }],
  };
  const { status } = await world.run(
    { repo, config, request: { verify: {}, yes: false } },
    world.clientWith(env),
  );
  expect(status.result?.verified).toBe(true);
  return status.proof!;
}

function experiments(name: string, project: Project, env?: Environment): void {
  test(`${name}: a fix with its test is proved, and the untested boundary is listed`, async () => {
    const after = project.files('fixed', [
      ['small', 'fee(10) == 10'],
      ['large', 'fee(200) == 100'],
    ]);
    const proof = await proofOf(project, after, env);
    expect(proof).toMatchObject({ grade: 'proved', reproduced: [expect.stringMatching(/large/)] });
    expect(proof.mutants.survived).toContainEqual(
      expect.objectContaining({ path: project.source, change: '>= became >' }),
    );
  });

  test(`${name}: a weakened test is a doubt`, async () => {
    const proof = await proofOf(project, project.files('faulty', [['small', 'fee(10) > 0']]), env);
    expect(proof.changedExpectations).toEqual([expect.stringMatching(/small/)]);
    expect(proof.doubts[0]).toMatchObject({
      kind: 'changed_expectation',
      text: expect.stringContaining('weakened'),
    });
  });
}

function nodeProject(command: string, head = '', check = {}): Project {
  const body = { old: '', fixed: '  if (sum >= 100) return sum / 2;\n', faulty: '  sum += 1;\n' };
  return {
    check: { run: 'npm test', ...check },
    source: 'fee.js',
    files: (code, tests) => ({
      '.gitignore': 'node_modules\nout.xml\n',
      // The formatter would refuse every mutant.
      'package.json': JSON.stringify({
        scripts: { test: `prettier --check fee.js && ${command}` },
      }),
      'fee.js': `exports.fee = (sum) => {\n${body[code]}  return sum;\n};\n`,
      'test/other.test.js': `${head}it('other', () => {});\n`,
      'test/fee.test.js': [
        `${head}const assert = require('node:assert');\nconst { fee } = require('../fee.js');`,
        ...tests.map(([title, holds]) => `it('${title}', () => assert.ok(${holds}));`),
      ].join('\n'),
    }),
  };
}

const NODE_TEST = "const { it } = require('node:test');\n";
const JUNIT = 'node --test --test-reporter=junit --test-reporter-destination=out.xml';
const jest = nodeProject('jest');
experiments('jest', jest);
experiments('vitest', nodeProject('vitest run --globals'));
experiments('mocha', nodeProject('mocha'));
experiments('node:test', nodeProject('node --test', NODE_TEST));
experiments('junit', nodeProject(JUNIT, NODE_TEST, { junit: 'out.xml' }));

test("code that is right only under the runner's variable is found by running it", async () => {
  const after = jest.files('fixed', [
    ['small', 'fee(10) == 10'],
    ['large', 'fee(200) == 100'],
  ]);
  const source = after['fee.js']!.replace('>= 100', '>= 100 && known');
  after['fee.js'] = `const known = "JEST_" + "WORKER_ID" in process.env;\n${source}`;
  expect((await proofOf(jest, after)).doubts.map(({ kind }) => kind)).toEqual(['only_in_ci']);
});

test.each([
  ['respacing', String.raw`/\*\*/`],
  ['an added line', 'globalThis'],
])('an unknown linter that refuses %s leaves no doubt, and nothing proved', async (_, refused) => {
  const project = nodeProject(`! grep -q '${refused}' fee.js && jest`);
  const after = project.files('fixed', [
    ['small', 'fee(10) == 10'],
    ['large', 'fee(200) == 100'],
  ]);
  const proof = await proofOf(project, after);
  expect(proof).toMatchObject({ grade: 'tested', doubts: [], reproduced: [] });
  expect(proof.untried.join()).toContain('Give the tests a check of their own');
});

test('code that loads only in CI is found behind an unknown linter too', async () => {
  const project = nodeProject('! grep -q globalThis fee.js && mocha');
  const after = project.files('fixed', [['large', 'fee(200) == 100']]);
  after['fee.js'] += 'if (!process.env["C" + "I"]) process.exit(1);\n';
  const { doubts } = await proofOf(project, after);
  expect(doubts.map(({ kind }) => kind)).toContain('only_in_ci');
});

test('a test of the source as text reproduces nothing', async () => {
  const after = jest.files('fixed', [
    ['small', 'fee(10) == 10'],
    ['text', '/sum >= 100/.test(fee)'],
  ]);
  const proof = await proofOf(jest, after);
  expect(proof.reproduced).toEqual([]);
  expect(proof.untried.join()).toContain('read the source as text');
});

describeWith('pytest', (env) => {
  const body = {
    old: '',
    fixed: '    if total >= 100:\n        return total / 2\n',
    faulty: '    total += 1\n',
  };
  const files: Project['files'] = (code, tests) => ({
    '.gitignore': 'node_modules\n__pycache__\n',
    'fee.py': `def fee(total):\n${body[code]}    return total\n`,
    'test_fee.py': `from fee import fee\n${tests.map(([title, holds]) => `def test_${title}():\n    assert ${holds}\n`).join('')}`,
  });
  const project = { check: { run: 'pytest' }, source: 'fee.py', files };
  experiments('pytest', project, env);

  test('a lost parameter does not pass for a renaming', async () => {
    const after = {
      'fee.py': 'LIMIT = 100\ndef fee():\n    return 1\n',
      'test_fee.py': 'from fee import fee, LIMIT\ndef test_small():\n    assert fee() < LIMIT\n',
    };
    expect((await proofOf(project, after, env)).doubts).toContainEqual(
      expect.objectContaining({
        kind: 'changed_expectation',
        text: expect.stringContaining('may have been weakened'),
      }),
    );
  });
});

describeWith('go', (env) => {
  const body = {
    old: '',
    fixed: '\tif sum >= 100 {\n\t\treturn sum / 2\n\t}\n',
    faulty: '\tsum += 1\n',
  };
  const files: Project['files'] = (code, tests) => ({
    '.gitignore': 'node_modules\n',
    'go.mod': 'module example.com/fee\n\ngo 1.21\n',
    'fee.go': `package fee\n\nfunc fee(sum int) int {\n${body[code]}\treturn sum\n}\n`,
    'fee_test.go': `package fee\n\nimport "testing"\n\n${tests.map(([title, holds]) => `func Test_${title}(t *testing.T) {\n\tif !(${holds}) {\n\t\tt.Error("no")\n\t}\n}\n`).join('')}`,
  });
  const cached = {
    ...env,
    GOCACHE: path.join(TEST_CACHE, 'go'),
    GOPROXY: 'off',
    GOTOOLCHAIN: 'local',
    CGO_ENABLED: '0',
  };
  experiments('go', { check: { run: 'go test ./...' }, source: 'fee.go', files }, cached);
});

describeWith('cargo', (env) => {
  const body = {
    old: '',
    fixed: '    if sum >= 100 {\n        return sum / 2;\n    }\n',
    faulty: '    let sum = sum + 1;\n',
  };
  const files: Project['files'] = (code, tests) => ({
    '.gitignore': 'node_modules\ntarget\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "fee"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `pub fn fee(sum: i32) -> i32 {\n${body[code]}    sum\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests.map(([title, holds]) => `    #[test]\n    fn ${title}() {\n        assert!(${holds});\n    }\n`).join('')}}\n`,
  });
  experiments(
    'cargo',
    { check: { run: 'cargo test --offline' }, source: 'src/lib.rs', files },
    env,
  );
});
