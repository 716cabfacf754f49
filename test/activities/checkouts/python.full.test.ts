// Python's tests get the checkout's code however it was installed, and the user's virtualenv stays as it is.
import { execSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { describeWith } from '../../checks/support.js';
import { changedFiles, git, makeRepo } from '../../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../../support/scratch.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();

const BACKENDS = {
  setuptools: 'build-backend = "setuptools.build_meta"',
  hatch: 'build-backend = "hatchling.build"',
};
const project = (dir: string, source: string, backend: keyof typeof BACKENDS = 'setuptools') => ({
  '.gitignore': '.venv\nbuild\n*.egg-info\n__pycache__\n',
  'pytest.ini': '[pytest]\ntestpaths = tests\n',
  [path.join(dir, 'pyproject.toml')]:
    `[project]\nname = "calc"\nversion = "1"\n[build-system]\nrequires = []\n${BACKENDS[backend]}\n`,
  [path.join(source, '__init__.py')]: '',
  [path.join(source, 'ops.py')]: 'def add(a, b): return a + b\n',
  'tests/test_ops.py': 'def test_add():\n  from calc.ops import add\n  assert add(1, 1) == 2\n',
});
const BREAKS = (source: string) => `echo 'def add(a, b): return 0' > ${source}/ops.py`;

describeWith('hatchling', (found) => {
  const offline = { ...found, PIP_NO_INDEX: '1', PIP_NO_BUILD_ISOLATION: '0', UV_OFFLINE: '1' };
  const sh = (cwd: string, line: string) =>
    execSync(line, { cwd, env: scratchEnv(offline), encoding: 'utf8', stdio: 'pipe' });

  /** A virtualenv that sees pytest and the build backends, and has `install` installed. */
  function virtualenv(dir: string, install: string): string {
    const python = path.join(path.dirname(sh('/', 'command -v hatchling')), 'python');
    sh('/', `'${python}' -m venv --without-pip --system-site-packages '${dir}'`);
    sh('/', `'${dir}/bin/python' -m pip install --no-deps ${install}`);
    return dir;
  }
  const active = (dir: string) => ({
    ...offline,
    VIRTUAL_ENV: dir,
    PATH: `${dir}/bin:${found.PATH}`,
  });
  const contents = (dir: string) =>
    sh(dir, 'find . -type f ! -name "*.pyc" -exec cksum {} + | sort');
  const oneRound = { limits: { rounds: 1 } };

  test.each([
    ['editable, by a path', 'packages/calc', 'src/calc', 'hatch', '-e', 'python3 -m pytest'],
    [
      'editable, by a finder',
      'backend',
      'calc',
      'setuptools',
      '-e',
      'PYTHONPATH=. python -m pytest',
    ],
    [
      'as a tree of links',
      'backend',
      'calc',
      'setuptools',
      '-C editable_mode=strict -e',
      'python -m pytest',
    ],
    ['as a copy', 'packages/calc', 'src/calc', 'setuptools', '', 'python3 -m pytest'],
    [
      'for an interpreter with a full path',
      'backend',
      'calc',
      'setuptools',
      '-e',
      '$USERS/bin/python -m pytest',
    ],
  ] as const)('a package installed %s', async (_, dir, inside, backend, how, run) => {
    const source = `${dir}/${inside}`;
    const repo = makeRepo(project(dir, source, backend));
    const users = virtualenv(scratchDir(), `${how} '${repo}/${dir}'`);
    const { status, agent } = await world.run(
      {
        repo,
        script: {
          implementer: [
            { sh: BREAKS(source) },
            { sh: `git checkout HEAD ${source}; mv ${source}/ops.py ${source}/moved.py` },
          ],
        },
        config: { checks: [{ name: 'test', run }] },
      },
      world.clientWith({ ...active(users), USERS: users }),
    );
    expect(agent.prompt('implementer', 1)).toContain('assert 0 == 2');
    expect(status).toMatchObject({
      round: 2,
      gates: [{ text: 'Red in two rounds running: tests/test_ops.py::test_add.' }],
    });
  });

  test("a package's conftest.py is no project, and the docs' virtualenv is not the tests'", async () => {
    const repo = makeRepo({
      ...project('.', 'src/calc'),
      'src/calc/conftest.py': '',
      'docs/requirements.txt': '',
    });
    sh(repo, 'python3 -m venv --without-pip docs/.venv');
    const users = virtualenv(scratchDir(), `-e '${repo}'`);
    const { status } = await world.run(
      {
        repo,
        script: { implementer: [{ sh: 'touch src/calc/new.py' }] },
        config: { checks: undefined },
      },
      world.clientWith({ PATH: `${users}/bin:${found.PATH}` }),
    );
    expect(status).toMatchObject({
      result: { verified: true },
      verification: { checks: [{ name: 'test' }] },
    });
  });

  test('a package installed from another clone', async () => {
    const repo = makeRepo(project('backend', 'backend/calc'));
    const clone = path.join(scratchDir(), 'clone');
    git(repo, 'clone', '.', clone);
    const users = virtualenv(scratchDir(), `-e '${clone}/backend'`);
    const script = { implementer: [{ sh: BREAKS('backend/calc') }] };
    const config = { checks: undefined, ...oneRound };
    const { status } = await world.run({ repo, script, config }, world.clientWith(active(users)));
    expect(status.verification).toMatchObject({ newFailures: ['tests/test_ops.py::test_add'] });
  });

  test("the project's .venv is used though it is not active, and `doctor` knows", async () => {
    const files = project('.', 'src/calc');
    const repo = makeRepo({
      ...files,
      '.gitignore': `${files['.gitignore']}_version.py\n`,
      'src/calc/__init__.py': 'from . import _version\n',
    });
    writeFiles(repo, { 'src/calc/_version.py': '' });
    const doctor = async () => (await world.cli(['doctor', '--json'], { cwd: repo })).stdout;
    expect(await doctor()).toContain('has no module pytest');
    virtualenv(`${repo}/.venv`, `-e '${repo}'`);
    expect(await doctor()).not.toContain('has no module');

    const implementer = [
      { sh: BREAKS('src/calc') },
      { sh: 'git checkout HEAD src; touch src/calc/new.py' },
    ];
    const { status } = await world.run({
      repo,
      script: { implementer },
      config: { checks: undefined },
    });
    expect(status).toMatchObject({ round: 2, warnings: [], result: { verified: true } });
    expect(changedFiles(repo, status.commit)).toEqual(['src/calc/new.py']);
  });

  test.each([
    ['pip install --no-deps -e .', 'active'],
    ['.venv/bin/python -m pip install --no-deps .', 'inactive'],
    ['uv pip install --no-build-isolation --no-deps -e .', 'active'],
  ])("a set-up of `%s` leaves the user's %s virtualenv alone", async (setup, state) => {
    const repo = makeRepo(project('.', 'src/calc'));
    const users = virtualenv(`${repo}/.venv`, `-e '${repo}'`);
    const before = contents(users);
    const { status } = await world.run(
      {
        repo,
        script: { implementer: [{ sh: BREAKS('src/calc') }] },
        config: { setup, checks: undefined, ...oneRound },
      },
      world.clientWith(state === 'active' ? active(users) : offline),
    );
    expect(standing(status)).toBe('stuck');
    expect(status.verification).toMatchObject({ newFailures: ['tests/test_ops.py::test_add'] });
    expect(contents(users)).toBe(before);
  });
});
