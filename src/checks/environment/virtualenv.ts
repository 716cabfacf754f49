// A virtualenv of a checkout's own, on top of one of the user's Python environments. It sees all that
// the user has installed, and takes whatever `pip install` would have written there.
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { lastLine, shellWord } from '../../domain/text.js';
import { askProgram, findOnPath } from '../../processes/programs.js';
import { listDir } from '../../store/files.js';
import { isFile } from '../files.js';

const CREATE = `
import glob, json, os, site, sys, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
user = site.ENABLE_USER_SITE
print(json.dumps({
    "site": glob.glob(os.path.join(glob.escape(sys.argv[1]), "lib", "*", "site-packages"))[0],
    "sites": [each for each in ([site.getusersitepackages()] if user else []) + site.getsitepackages() if os.path.isdir(each)],
    "scripts": ([os.path.join(site.getuserbase(), "bin")] if user else []) + [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)],
    "isVirtual": sys.prefix != sys.base_prefix,
}))
`;

interface Created {
  site: string;
  /** The rest is of the user's environment. */
  sites: string[];
  scripts: string[];
  isVirtual: boolean;
}

/** A line that names Python, or the three with which pip starts it through `sh`. */
const PYTHON_HEADER = /^#!(\/bin\/sh\n'''exec' .*\n' '''.*|\S*\bpy(thon|py)[\d.t]*( -\w+)*)\n/;
const LARGEST_SCRIPT = 100_000;

/**
 * The scripts to expose. Outside a virtualenv, it skips those that an earlier folder on PATH
 * shadows.
 */
function scriptsOf({ scripts, isVirtual }: Created, python: string, env: Environment): string[] {
  const all = [...new Set(scripts)].flatMap((dir) => listDir(dir).map((name) => `${dir}/${name}`));
  const folders = [...scripts, path.dirname(python)];
  const ahead = (env.PATH ?? '').split(path.delimiter);
  const first = (file: string) => ahead.find((dir) => isFile(dir, path.basename(file)));
  return all.filter((file) => isFile(file) && (isVirtual || folders.includes(first(file) ?? '')));
}

function addScripts(dir: string, created: Created, python: string, env: Environment): void {
  const own = shellWord(path.join(dir, 'bin/python'));
  const add = (name: string, text: string) =>
    fs.writeFileSync(path.join(dir, 'bin', name), `#!/bin/sh\n${text}`, { mode: 0o755 });

  for (const file of scriptsOf(created, python, env)) {
    const name = path.basename(file);
    if (fs.lstatSync(path.join(dir, 'bin', name), { throwIfNoEntry: false })) continue;
    const text = fs.statSync(file).size < LARGEST_SCRIPT ? fs.readFileSync(file, 'utf8') : '';
    const header = PYTHON_HEADER.exec(text)?.[0];
    // Another environment's script, as pipx links them, needs its own interpreter.
    const isOurs = created.isVirtual || created.scripts.some((at) => header?.includes(`${at}/py`));
    if (header && isOurs) {
      add(name, `'''exec' ${own} "$0" "$@"\n' '''\n${text.slice(header.length)}`);
    } else if (created.isVirtual || created.sites.some((at) => isFile(at, name, '__main__.py'))) {
      // A program that comes with a package, such as ruff, is looked for beside the interpreter.
      fs.symlinkSync(file, path.join(dir, 'bin', name));
    }
  }
  // A virtualenv may have no pip, as uv's do, and the next on PATH would install into its own Python.
  const next = findOnPath('pip', env) ?? findOnPath('pip3', env);
  const pip = created.sites.some((site) => isFile(site, 'pip/__main__.py'))
    ? `exec ${own} -m pip`
    : next && `PATH=${shellWord(env.PATH ?? '')} exec ${shellWord(next)} --python ${own}`;
  for (const name of ['pip', 'pip3']) {
    if (pip && !isFile(dir, 'bin', name)) add(name, `${pip} "$@"\n`);
  }
}

/**
 * A confined process may have left a link for Quintet to write through. The virtualenv's own links
 * are made again.
 */
function removeLinks(file: string): void {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  if (stat?.isSymbolicLink()) fs.rmSync(file);
  if (stat?.isDirectory()) for (const name of listDir(file)) removeLinks(path.join(file, name));
}

/**
 * Makes the virtualenv `dir`, or brings it up to date. `hook` is the import hook's folder.
 * Returns the user's package folders, or undefined when `python` does not work.
 */
export async function ensureVirtualenv(
  dir: string,
  { python, hook, cwd }: { python: string; hook: string; cwd: string },
  env: Environment,
): Promise<string[] | undefined> {
  removeLinks(dir);
  // `cwd` lets a version manager pick the Python. Its modules must not shadow the standard library.
  const script = `import sys; del sys.path[0]${CREATE}`;
  const { PYTHONPATH: _path, PYTHONSAFEPATH: _safe, ...plain } = env;
  const answer = await askProgram(python, ['-B', '-c', script, dir], { cwd, env: plain });
  if (answer === undefined) return undefined;
  const created = JSON.parse(lastLine(answer)) as Created;

  // Also here, for a command that sets PYTHONPATH itself.
  const lines = [
    ...created.sites.map((site) => `import site; site.addsitedir(${JSON.stringify(site)})`),
    hook,
    'import quintet_imports; quintet_imports.install()',
  ];
  fs.writeFileSync(path.join(created.site, 'zz-quintet.pth'), `${lines.join('\n')}\n`);
  addScripts(dir, created, python, env);
  return created.sites;
}
