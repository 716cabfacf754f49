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

describe('started in a subfolder', () => {
  const nested = { 'a/go.mod': '', 'a/b/go.mod': '', 'a/b/c/x': '' };

  test("the root's project wins", () => {
    expect(detectChecks(checkout({ ...nested, 'go.mod': '' }), 'a/b/c')[0]?.dir).toBe('.');
  });

  test('otherwise the nearest one, even from a folder that is not committed', () => {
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
