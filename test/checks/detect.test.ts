import { describe, expect, test } from '@jest/globals';
import { isDependencyFile } from '../../src/checks/dependencies.js';
import { detectChecks, detectSetup } from '../../src/checks/detect.js';
import { InputError } from '../../src/domain/errors.js';
import { checkout, manifest } from './support.js';

type Files = Record<string, string>;

const scripts = (all: Files, rest = {}) => ({ 'package.json': manifest(all, rest) });
const needy = (rest = {}) => scripts({}, { devDependencies: { a: '1' }, ...rest });

test.each<[Files, string[]]>([
  [{ ...scripts({ test: 'x' }), 'package-lock.json': '' }, []],
  [scripts({ prepare: 'x' }), ['npm install --no-package-lock --no-audit --no-fund']],
  [{ ...needy(), 'package-lock.json': '' }, ['npm ci --no-audit --no-fund']],
  [{ ...needy(), 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile']],
  [
    { ...needy({ packageManager: 'pnpm@10.0.0' }), 'yarn.lock': '' },
    ['pnpm install --no-lockfile'],
  ],
  [{ ...needy(), 'yarn.lock': '' }, ['yarn install --frozen-lockfile --non-interactive']],
  [{ ...needy(), 'yarn.lock': '__metadata:\r\n' }, ['yarn install --immutable']],
  [{ ...needy(), 'bun.lock': '' }, ['bun install --frozen-lockfile']],
  [
    {
      'pyproject.toml': '[project.optional-dependencies]\nt = ["pytest>=8"]\ngpu = ["x"]',
      'uv.lock': '',
    },
    ['uv sync --frozen --extra t'],
  ],
  [{ 'pyproject.toml': '' }, []],
  [{ 'Cargo.toml': '' }, []],
  [
    { 'Cargo.toml': '', 'Cargo.lock': '', 'go.mod': '' },
    ['cargo fetch --locked', 'go mod download'],
  ],
])('set-up %#', (files, expected) => {
  expect(detectSetup(checkout(files), '.').map(({ run }) => run)).toEqual(expected);
});

test.each<[string, Files, Files]>([
  [
    'scripts in a file with a BOM',
    {
      'package.json': `\uFEFF${manifest({ test: 'jest --watchAll=false', lint: 'x', 'type-check': 'tsc' })}`,
    },
    { test: 'npm run test', lint: 'npm run lint', typecheck: 'npm run type-check' },
  ],
  ['types that are checked', scripts({ types: 'tsc --noEmit' }), { typecheck: 'npm run types' }],
  ['no types that are written', scripts({ types: 'tsc -d' }), {}],
  ['no placeholder', scripts({ test: 'echo "Error: no test specified" && exit 1' }), {}],
  [
    'nothing that watches or rewrites',
    scripts({
      test: 'jest --watch',
      'test:ci': 'jest -w 2',
      lint: 'npm run es',
      es: 'eslint --fix .',
      typecheck: 'tsc -w',
    }),
    { test: 'npm run test:ci' },
  ],
  [
    "the workspaces' scripts",
    {
      ...scripts({}),
      'pnpm-workspace.yaml': 'packages: [p/*]',
      'p/a/package.json': manifest({ test: 'x' }),
    },
    { test: 'pnpm -r --no-bail run test' },
  ],
  [
    'checks that are named verb first',
    scripts({
      check: 'npm run check:type && npm run check:lint && npm run check:format',
      'check:format': 'prettier --check .',
      'check:lint': 'eslint .',
      'check:type': 'npm run check:type:ts',
      'check:type:ts': 'tsd && tsc',
      'fix:format': 'prettier --write .',
      test: 'node --test && npm run check:type:ts',
    }),
    {
      test: 'npm run test',
      lint: 'npm run check:lint',
      typecheck: 'npm run check:type',
      format: 'npm run check:format',
    },
  ],
  [
    'no format check that lint runs already',
    scripts({ lint: 'run-s lint:*', 'lint:format': 'prettier -c .' }),
    { lint: 'npm run lint' },
  ],
  [
    '`check` for what it runs',
    scripts({ check: 'svelte-kit sync && svelte-check' }),
    { typecheck: 'npm run check' },
  ],
  ['`check` once', scripts({ check: 'biome check && tsc --noEmit' }), { lint: 'npm run check' }],
  [
    'tests under another name, when `test` only lints',
    scripts({ test: 'eslint .', 'test:unit': 'jest' }),
    { test: 'npm run test:unit', lint: 'npm run test' },
  ],
  [
    'formats of make and cargo',
    {
      'Cargo.toml': '',
      'rustfmt.toml': '',
      Makefile: 'fmt:\n\tblack .\ncheck-fmt:\n\tblack --check .\n',
    },
    {
      test: 'cargo test --workspace --no-fail-fast',
      'format:cargo': 'cargo fmt --all --check',
      'format:make': 'make -k check-fmt',
    },
  ],
  ['pytest', { 'setup.py': '', 'tests/unit/test_a.py': '' }, { test: 'python3 -m pytest' }],
  [
    'uv',
    { 'pyproject.toml': '[dependency-groups]\ndev = ["pytest", "ruff"]', 'uv.lock': '' },
    {
      test: 'uv run --no-sync python -m pytest',
      lint: 'uv run --no-sync python -m ruff check --no-fix',
    },
  ],
  [
    'black',
    { 'pyproject.toml': '[dependency-groups]\ndev = ["black"]\n[tool.black]' },
    { format: 'python3 -m black --check .' },
  ],
  [
    'make, where it adds something',
    {
      ...scripts({ test: 'jest' }),
      Makefile: 'test:\r\n\t@npm test\r\nlint:\r\n\tshellcheck *.sh\r\n',
    },
    { test: 'npm run test', lint: 'make -k lint' },
  ],
  [
    'qualified names where ecosystems clash',
    { 'Cargo.toml': '', 'go.mod': '', Makefile: 'test:\n\t./e2e.sh\n' },
    {
      'test:cargo': 'cargo test --workspace --no-fail-fast',
      'test:go': 'go test ./...',
      'test:make': 'make -k test',
      lint: 'go vet ./...',
    },
  ],
])('checks: %s', (_, files, expected) => {
  const found = detectChecks(checkout(files), '.');
  expect(Object.fromEntries(found.map(({ name, run }) => [name, run]))).toEqual(expected);
});

const runs = (files: Files, startDir = '.') =>
  detectChecks(checkout(files), startDir).map(({ name, run, dir }) => `${name} = ${run} in ${dir}`);

test.each([
  ...['lint:types', 'test:typescript', 'test-types', 'typeCheck', 'type:check', 'ts-check'].map(
    (name) => [name, 'tsc', 'typecheck'],
  ),
  ...['format:check', 'fmt-check', 'check_format', 'prettier:check', 'test:format', 'format'].map(
    (name) => [name, 'prettier --check .', 'format'],
  ),
  ['prettier', 'prettier -l src', 'format'],
  ['fmt:check', 'dprint check', 'format'],
  ['eslint', 'eslint .', 'lint'],
])('the script %s is a check', (name, text, kind) => {
  expect(runs(scripts({ [name]: text }))).toEqual([`${kind} = npm run ${name} in .`]);
});

test.each([
  ['format', 'prettier --write .'],
  ['format', 'prettier --check . -lw'],
  ['format', 'node scripts/format.js'],
  ['format', 'prettier -c . || node fix.js'],
  ['format:check', 'dprint fmt'],
  ['format:check', 'oxfmt'],
  ['lint', 'eslint . && cargo fmt'],
  ['lint', 'biome check --apply-unsafe'],
  ['check', 'node scripts/check-release.js'],
  ['build:types', 'tsc'],
])('the script %s is no check when it runs `%s`', (name, text) => {
  expect(runs(scripts({ [name]: text }))).toEqual([]);
});

test.each<[Files, string | undefined]>([
  [scripts({ test: 'jest --watchAll' }), 'npm run test -- --watchAll=false'],
  [
    { ...scripts({ 'test:watch': 'vitest watch' }), 'pnpm-lock.yaml': '' },
    'pnpm run test:watch --run',
  ],
  [scripts({ test: 'node --test --watch test/' }), 'node --test test/'],
  [scripts({ test: 'jest --watch -u' }), undefined],
  [scripts({ test: 'tsc -w & jest --watch' }), undefined],
  [scripts({ test: 'jest --watch', pretest: 'eslint --fix' }), undefined],
])('tests that only watch are run once, where that is sound: %#', (files, command) => {
  expect(detectChecks(checkout(files), '.')[0]?.run).toBe(command);
});

test.each([
  ['jest', 'tests'],
  ['node run.js', 'tests'],
  ['bun test', 'tests'],
  ['yarn ava', 'tests'],
  ['eslint . && npm run mine', 'tests'],
  ['echo "none yet" && exit 0', 'other'],
  ['npm run lint && cross-env A=1 npx tsc --noEmit', 'other'],
  ['turbo run test', 'other'],
])('a test script that runs `%s` holds: %s', (text, detected) => {
  const files = scripts({ test: text, lint: 'standard', mine: 'tap' });
  expect(detectChecks(checkout(files), '.')[0]).toMatchObject({ run: 'npm run test', detected });
});

describe('started in a subfolder', () => {
  const nested = { 'a/go.mod': '', 'a/b/go.mod': '', 'a/b/c/x': '', 'a/b/x_test.go': '' };
  const api = {
    'api/package.json': manifest({ test: 'jest' }, { devDependencies: { jest: '1' } }),
  };

  test("its project is checked as well as the root's", () => {
    const files = { ...scripts({ lint: 'eslint .' }), ...api };
    expect(runs(files, 'api/src')).toEqual([
      'lint = npm run lint in .',
      'test:api = npm run test in api',
    ]);
    expect(detectSetup(checkout(files), 'api')).toMatchObject([{ dir: 'api' }]);
    expect(runs({ ...nested, 'go.mod': '' }, 'a/b/c')).toContain('test:a/b = go test ./... in a/b');
  });

  test("a workspace is set up and run by its root's package manager", () => {
    const files = {
      ...scripts({ test: 'mocha' }),
      'pnpm-workspace.yaml': 'packages: [api]',
      ...api,
    };
    expect(runs(files, 'api')).toContain('test:api = pnpm run test in api');
    expect(detectSetup(checkout(files), 'api')).toMatchObject([{ dir: '.' }]);
  });

  test.each<[string, Files]>([
    ['workspaces', { ...scripts({ test: 'npm test -ws' }, { workspaces: ['api'] }), ...api }],
    [
      'a recipe',
      { Makefile: 'test:\n\tcd api && go test\n', 'api/go.mod': '', 'api/a_test.go': '' },
    ],
    ['go.work', { 'go.work': 'use ./api', 'api/go.mod': '', 'api/a_test.go': '' }],
    ['cargo', { 'Cargo.toml': '[workspace]', 'api/Cargo.toml': '', 'api/tests/a.rs': '' }],
    ['pytest', { 'pyproject.toml': '[tool.pytest]', 'api/setup.py': '', 'api/test_a.py': '' }],
  ])("but not twice, when the root's tests reach it through %s", (_, files) => {
    expect(runs(files, 'api')).toEqual(runs(files));
  });

  test('with none at the root, the nearest one, even from a folder that is not committed', () => {
    expect(detectChecks(checkout(nested), 'a/b/c/new')[0]?.dir).toBe('a/b');
    expect(detectSetup(checkout(nested), 'a/b/c')[0]?.dir).toBe('a/b');
  });
});

test.each(['package.json', 'pyproject.toml'])('a broken %s is named, with the mend', (file) => {
  const detect = () => detectChecks(checkout({ [file]: '{' }), '.');
  expect(detect).toThrow(InputError);
  expect(detect).toThrow(new RegExp(`${file}.*quintet.yaml`));
});

test('dependency files', () => {
  const yes = [
    'a/package.json',
    'pnpm-workspace.yaml',
    '.npmrc',
    'uv.lock',
    'go.sum',
    'x/Cargo.toml',
  ];
  expect([...yes, 'my-package.json', 'go.mod.md', 'a.ts'].filter(isDependencyFile)).toEqual(yes);
});
