import path from 'node:path';
import { parse } from 'smol-toml';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { ancestry, isFile, readText } from '../files.js';
import { type Project, unreadable } from './project.js';

const list = z.array(z.unknown()).catch([]);
const lists = z.record(z.string().regex(/^\w[\w.-]*$/), list).catch({});
const pyprojectSchema = z.object({
  project: z.object({ dependencies: list, 'optional-dependencies': lists }).optional(),
  'dependency-groups': lists,
  'build-system': z.unknown().optional(),
  tool: z.record(z.string(), z.record(z.string(), z.unknown()).catch({})).catch({}),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

const MARKERS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'tox.ini'];
const PYTEST_CONFIGS = ['pytest.ini', '.pytest.ini', 'pytest.toml'];
const PYTEST_FILES = [...PYTEST_CONFIGS, 'conftest.py'];
const TEST_FILES = ['{,test/**/,tests/**/,*/,*/tests/,src/**/}{test_*,*_test}.py'];

function readPyproject(root: string, file: string): Pyproject {
  try {
    return pyprojectSchema.parse(parse(readText(root, file) ?? ''));
  } catch {
    throw unreadable(file, 'TOML');
  }
}

const requires = (requirements: unknown[], tools: string) =>
  requirements.some((item) => typeof item === 'string' && RegExp(`^(${tools})\\b`).test(item));

function uvSetup(folder: string, pyproject: Pyproject): string {
  // The tools that the checks run are often in an extra or a group that uv leaves out by default.
  const holding = (option: string, groups: Record<string, unknown[]> = {}) =>
    Object.entries(groups)
      .filter(([name, items]) => name === 'dev' || requires(items, 'pytest|ruff|mypy|black'))
      .map(([name]) => ` ${option} ${name}`)
      .join('');
  const options =
    holding('--extra', pyproject.project?.['optional-dependencies']) +
    holding('--group', pyproject['dependency-groups']);
  if (isFile(folder, 'uv.lock')) return `uv sync --frozen${options}`;
  const itself = pyproject['build-system'] ? ' -e .' : '';
  return `uv venv --allow-existing && uv pip install --python .venv -r pyproject.toml${itself}${options}`;
}

export function pythonProject(root: string, dir: string): Project | undefined {
  const folder = path.join(root, dir);
  const has = (...files: string[]) => files.some((file) => isFile(folder, file));
  if (!has(...MARKERS, ...PYTEST_FILES)) return undefined;
  // A project may have a conftest.py in any of its folders.
  const hasManifest = (at: string) =>
    [...MARKERS, ...PYTEST_CONFIGS].some((file) => isFile(root, at, file));
  if (!hasManifest(dir) && ancestry(dir).some(hasManifest)) return undefined;
  const pyproject = readPyproject(root, path.join(dir, 'pyproject.toml'));
  const { project, tool } = pyproject;
  const uv = has('pyproject.toml') && (has('uv.lock', 'uv.toml') || 'uv' in tool);

  const requirements = [
    project?.dependencies ?? [],
    list.parse(tool.uv?.['dev-dependencies']),
    ...Object.values(project?.['optional-dependencies'] ?? {}),
    ...Object.values(pyproject['dependency-groups']),
  ].flat();
  const tested =
    'pytest' in tool ||
    has(...PYTEST_FILES) ||
    requires(requirements, 'pytest') ||
    globSync(TEST_FILES, { cwd: folder, ignore: ['**/node_modules/**'] }).length > 0;
  const ruff = requires(requirements, 'ruff');
  const mypy = requires(requirements, 'mypy') && ('mypy' in tool || has('mypy.ini', '.mypy.ini'));
  const formatter =
    ruff && tool.ruff?.format
      ? 'ruff format --check'
      : tool.black && requires(requirements, 'black') && 'black --check .';

  // `python -m` puts the checkout first on the path, ahead of a copy installed from elsewhere.
  const python = uv ? 'uv run --no-sync python -m' : 'python3 -m';
  return {
    tool: 'python',
    setup: uv ? uvSetup(folder, pyproject) : undefined,
    checks: {
      test: tested ? `${python} pytest` : undefined,
      lint: ruff ? `${python} ruff check --no-fix` : undefined,
      typecheck: mypy ? `${python} mypy${tool.mypy?.files ? '' : ' .'}` : undefined,
      format: formatter ? `${python} ${formatter}` : undefined,
    },
    runBy: /\b(pytest|ruff|mypy|black|tox)\b/,
  };
}
