// The Python projects of a repository, and the environments that the user has for them.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { findOnPath } from '../../processes/programs.js';
import { ancestry, isFile, readText } from '../files.js';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const MARKERS = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|(pytest|tox)\.ini|Pipfile)$/;
const VERSION_FILES = ['_version.py', 'version.py', '__version__.py'];
const VIRTUALENVS = ['.venv', 'venv', 'env', '.env'];
/** Packages in these folders are tests or copies of other projects. */
const NOT_THE_PROJECTS = /(^|\/)(tests?|fixtures|testdata|_?vendor(ed)?|third_party)(\/|$)/;

const BESIDE_THE_PROJECT = /(^|\/)(docs?|examples?|scripts?|tools?|notebooks?|bench(marks?)?)\//;

const foldersWith = (files: string[], wanted: (name: string) => boolean) => [
  ...new Set(files.filter((file) => wanted(path.basename(file))).map((file) => path.dirname(file))),
];

export const manifestsAmong = (files: string[]) =>
  files.filter((file) => MANIFESTS.includes(path.basename(file)));

/** The folders that may have a virtualenv of their own. */
export function pythonFolders(files: string[]): string[] {
  return [...new Set(['.', ...foldersWith(files, (name) => MARKERS.test(name))])];
}

/** The files in `root` that setuptools-scm, hatch-vcs and their like write into a package. */
export function versionFilesIn(root: string, files: string[]): string[] {
  return foldersWith(files, (name) => name === '__init__.py')
    .flatMap((dir) => VERSION_FILES.map((name) => path.join(dir, name)))
    .filter((file) => isFile(root, file));
}

/** The virtualenvs in these folders of `root`, by their paths within it. */
export function virtualenvsIn(root: string, folders: string[]): string[] {
  return folders.flatMap(
    (dir) =>
      VIRTUALENVS.map((name) => path.join(dir, name)).find((each) =>
        isFile(root, each, 'pyvenv.cfg'),
      ) ?? [],
  );
}

/** The one that a command in `dir` means: the nearest above it, or else the only project's. */
export function virtualenvFor(dir: string, found: string[]): string | undefined {
  const above = ancestry(dir).flatMap((up) => found.filter((each) => path.dirname(each) === up));
  const others = found.filter((each) => !BESIDE_THE_PROJECT.test(each));
  return above[0] ?? (others.length === 1 ? others[0] : undefined);
}

/** The interpreter that the shell means by `python3`. */
export function shellsPython(env: Environment): string | undefined {
  const active = env.VIRTUAL_ENV && path.join(env.VIRTUAL_ENV, 'bin/python');
  if (active && isFile(active)) return active;
  return findOnPath('python3', env) ?? findOnPath('python', env);
}

export function activating(virtualenv: string, env: Environment): Environment {
  const folders = [path.join(virtualenv, 'bin'), env.PATH].filter(Boolean);
  return { VIRTUAL_ENV: virtualenv, PATH: folders.join(path.delimiter) };
}

/** What to import from in `dir`, for a project that nobody has installed. */
export function sourceRoot(dir: string): string | undefined {
  if (!MANIFESTS.some((name) => isFile(dir, name))) return undefined;
  const src = path.join(dir, 'src');
  return existsSync(src) && !isFile(src, '__init__.py') ? src : dir;
}

function projectName(root: string, dir: string): string {
  const texts = MANIFESTS.map((name) => readText(root, dir, name) ?? '').join('\n');
  const name = /(?:^|setup\()\s*name\s*=\s*["']?([\w.-]+)/m.exec(texts)?.[1] ?? '';
  return name.toLowerCase().replaceAll(/[-_.]+/g, '-');
}

/** For the name of each outermost package or module, its paths and the projects that hold them. */
export function ownModules(root: string, files: string[]): Record<string, [string, string][]> {
  const dirs = foldersWith(files, (name) => MANIFESTS.includes(name));
  const names = new Map(dirs.map((dir) => [dir, projectName(root, dir)]));
  const packages = new Set(foldersWith(files, (name) => name === '__init__.py'));
  const modules = files.filter((file) => file.endsWith('.py')).map((file) => file.slice(0, -3));
  const found = new Map<string, [string, string][]>();
  for (const each of [...packages, ...modules]) {
    if (packages.has(path.dirname(each)) || NOT_THE_PROJECTS.test(each)) continue;
    const project = ancestry(each).find((dir) => names.has(dir));
    if (project === undefined) continue;
    const name = path.basename(each);
    found.set(name, [...(found.get(name) ?? []), [each, names.get(project) ?? '']]);
  }
  return Object.fromEntries(found);
}
