// `uv sync`. What comes from an index is reused, and uv then adds the project's own packages.
import { userFolders } from '../../../sandbox/needs/folders.js';
import { readText } from '../../../checks/files.js';
import { fileNamed, type Installer } from './installer.js';

const NOT_FROM_AN_INDEX = /^source = \{ (git|url|registry = "(?!https?:))/m;

export const UV: Installer = {
  command:
    /^uv sync --(frozen|locked)( --(extra|group) [\w.-]+| --(all-(extras|groups|packages)|(no-)?dev|offline))*$/,
  programs: ['uv'],
  folder: '.venv',
  settings: ['pyproject.toml', 'uv.lock', 'uv.toml', '.python-version', '.python-versions'],
  userSettings(install) {
    const { env } = install;
    const { config } = userFolders(env);
    const folders = [config, '/etc', ...(env.XDG_CONFIG_DIRS || '/etc/xdg').split(':')];
    const named = env.UV_CONFIG_FILE ? [fileNamed(install, env.UV_CONFIG_FILE)] : [];
    return [...folders.map((dir) => `${dir}/uv/uv.toml`), ...named];
  },
  questions: () => ['uv --version', 'uv python find --system'],
  whyNot({ root, dir, env }, settings) {
    const lock = readText(root, dir, 'uv.lock');
    if (lock === undefined) return 'there is no lockfile in its folder';
    if (env.UV_PROJECT_ENVIRONMENT) return 'UV_PROJECT_ENVIRONMENT moves the virtualenv';
    if (NOT_FROM_AN_INDEX.test(lock)) return 'a package does not come from an index';
    // Such a build sees the project's own packages.
    const isOpen = /no[-_]build[-_]isolation|extra-build-dependencies/i;
    return isOpen.test([settings, ...Object.keys(env)].join())
      ? 'packages are not built in isolation'
      : undefined;
  },
  whyNotAfterAll(_install, { leadsTo }) {
    const other = leadsTo.find((file) => !/^\.\.\/.*\/(python|pypy)[^/]*$/.test(file));
    return other && `it links to ${other}`;
  },
  withoutProject: ({ run }) => `${run} --no-install-local`,
  forProject: ({ run }) => [run],
};
