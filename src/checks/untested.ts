// Projects whose tests no check runs.
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { Check, CheckRun } from '../domain/verdicts/check.js';
import { mayRunTests, workingCommands } from './definitions/programs.js';
import { trace } from './definitions/trace.js';
import { ancestry, isInside, readText } from './files.js';
import { type Placed, readableProjectsIn } from './projects.js';

/** A check, with a run of it once there is one. */
export interface Tried {
  check: Check;
  run?: CheckRun;
}

const NOT_A_PROJECT =
  /(^|\/)(node_modules|vendor|third[_-]party|testdata|_*fixtures?_*|templates?)(\/|$)/;
const PROSE = /\.(md|rst|adoc)$/i;
/** Their tests' ids start with the file's path. */
const NAMES_FILES = /\b(jest|vitest|mocha|pytest)\b| --test\b/;
const USUAL_TEST_FILES = [
  '**/*.{test,spec}.*',
  '**/{test,tests,__tests__}/**',
  '**/{test_*,*_test}.py',
];

/** The folders that hold these files, and those above. */
export function foldersOf(files: string[]): string[] {
  const code = files.filter((file) => !PROSE.test(file));
  const folders = new Set(code.flatMap((file) => ancestry(path.dirname(file))));
  return [...folders].filter((dir) => !NOT_A_PROJECT.test(dir)).toSorted();
}

const MANIFESTS: Record<string, RegExp> = {
  python: /^(pyproject\.toml|setup\.py)$/,
  cargo: /^Cargo\.toml$/,
  go: /^go\.mod$/,
  make: /^(GNUm|[Mm])akefile$/,
};

/** Whether a change that deletes these files has removed or moved the project. */
export function isRemoved({ tool, dir }: Placed, deleted: string[]): boolean {
  const manifest = MANIFESTS[tool] ?? /^package\.json$/;
  return deleted.some((file) => path.dirname(file) === dir && manifest.test(path.basename(file)));
}

function filesOf(root: string, dir: string, patterns: string[]): string[] {
  const ignore = ['**/node_modules/**', 'target/**', 'vendor/**'];
  return globSync(patterns, { cwd: path.join(root, dir), ignore, followSymbolicLinks: false });
}

/** Go and cargo have a test command whether or not there are tests. */
function hasTests(root: string, { tool, dir, checks: { test }, passedOver }: Placed): boolean {
  if (passedOver) return true;
  if (tool === 'go') return filesOf(root, dir, ['**/*_test.go']).length > 0;
  if (tool === 'cargo') {
    return filesOf(root, dir, ['**/*.rs']).some(
      (file) =>
        file.startsWith('tests/') || /#\[[\w:]*test\b|```/.test(readText(root, dir, file) ?? ''),
    );
  }
  return test !== undefined && mayRunTests(trace(root, dir, test));
}

/** Whether a check's command leads to a project's tests, as far as its files tell. */
function leadsTo(root: string, check: Check, { tool, dir, checks }: Placed): boolean {
  if (check.detected !== 'tests' || !isInside(path.join(root, check.dir), path.join(root, dir))) {
    return false;
  }
  const traced = trace(root, check.dir, check.run);
  const runs = (pattern: RegExp) => workingCommands(traced).some((line) => pattern.test(line));
  const below = path.relative(check.dir, dir);
  const mentions = (text = '') =>
    text.split(/[\s"',=()[\]]+/).some((word) => word !== '' && path.join(word, '.') === below);
  const text = (file: string) => readText(root, check.dir, file);
  const named = below === '' || mentions(traced.commands.flat().join(' '));

  switch (tool) {
    case 'go':
      return runs(/\b(go|gotestsum)\b/) && (named || mentions(text('go.work')));
    case 'cargo': {
      const excluded = mentions(/^exclude\s*=[^\]]*/m.exec(text('Cargo.toml') ?? '')?.[0]);
      const [outer, own] = [check.dir, dir].map((at) =>
        /^\[workspace\b/m.test(readText(root, at, 'Cargo.toml') ?? ''),
      );
      return runs(/\bcargo\b/) && (named || (outer === true && !own && !excluded));
    }
    case 'python': {
      const config = ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini'].map(text).join('\n');
      const paths = /^testpaths\s*=.*(\n\s+.*)*/m.exec(config)?.[0];
      return runs(/\b(pytest|tox)\b/) && (named || !paths || paths.includes(below));
    }
    case 'make':
      return Object.keys(traced.pinned.makefiles).some((file) => path.dirname(file) === dir);
    default: {
      const manifest = path.join(dir, 'package.json');
      const own = trace(root, dir, checks.test ?? '').pinned.scripts[manifest];
      const reached = traced.pinned.scripts[manifest] ?? {};
      return Object.keys(own ?? {}).some((script) => script in reached);
    }
  }
}

function isTested(root: string, project: Placed, tried: Tried[]): boolean {
  const { tool, dir, checks } = project;
  if (tried.some(({ check }) => check.dir === dir && check.run === checks.test)) return true;

  const own = workingCommands(trace(root, dir, checks.test ?? project.passedOver ?? ''));
  const python = tool === 'python' || own.some((line) => /\bpytest\b/.test(line));
  const byPath = own.some((line) => NAMES_FILES.test(line));
  const isIts = (id: string) =>
    (dir === '.' || id.startsWith(`${dir}/`)) && /\.py(::|$)/.test(id) === python;
  if (byPath && tried.some(({ run }) => run?.tests?.some(({ id }) => isIts(id)))) return true;

  // A check's filter may still skip the project, and its tests are then missing from the results.
  const missed = ({ run }: Tried) =>
    byPath && Boolean(run?.tests) && filesOf(root, dir, USUAL_TEST_FILES).length > 0;
  return tried.some((each) => leadsTo(root, each.check, project) && !missed(each));
}

/** The projects in these folders that have tests which none of the checks runs. */
export function untestedProjects(root: string, folders: string[], tried: Tried[]): Placed[] {
  return folders
    .flatMap((dir) => readableProjectsIn(root, dir))
    .filter((project) => hasTests(root, project) && !isTested(root, project, tried));
}
