// The last release, which today's build must stay compatible with: checked out from git and built,
// in a cache outside the repository.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const COMMIT = 'abde043ef0722360afc6a3b5d148a2c42ad1a129';

const root = fileURLToPath(new URL('..', import.meta.url));
const caches = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');

export const TEST_CACHE = path.join(caches, 'quintet-tests');
export const RELEASE_CACHE = path.join(TEST_CACHE, `release-${COMMIT.slice(0, 7)}`);

function dependenciesOf(dir) {
  const manifest = JSON.parse(readFileSync(path.join(dir, 'package.json'), 'utf8'));
  return { ...manifest.dependencies, ...manifest.devDependencies };
}

/** A link will do, and needs no network, while today's dependencies include the release's. */
function installDependencies(dir) {
  const modules = path.join(dir, 'node_modules');
  if (lstatSync(modules, { throwIfNoEntry: false })?.isDirectory()) return;
  const today = dependenciesOf(root);
  if (Object.entries(dependenciesOf(dir)).every(([name, range]) => today[name] === range)) {
    // Clones share the cache, and the one that made the last link may be gone.
    symlinkSync(path.join(root, 'node_modules'), `${modules}.${process.pid}`);
    renameSync(`${modules}.${process.pid}`, modules);
  } else {
    rmSync(modules, { force: true });
    execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: dir });
  }
}

function checkOut(dir) {
  if (spawnSync('git', ['cat-file', '-e', COMMIT], { cwd: root }).status !== 0) {
    throw new Error(`This clone lacks the release, ${COMMIT}. Run \`git fetch --unshallow\`.`);
  }
  const input = execFileSync('git', ['archive', COMMIT], { cwd: root, maxBuffer: Infinity });
  execFileSync('tar', ['-x', '-C', dir], { input });
}

/** Returns the folder of the built release. It enters the cache by one rename, once it is whole. */
export function installRelease() {
  const dir = path.join(RELEASE_CACHE, 'package');
  if (!existsSync(dir)) {
    mkdirSync(RELEASE_CACHE, { recursive: true });
    const staging = mkdtempSync(path.join(RELEASE_CACHE, 'installing-'));
    try {
      checkOut(staging);
      installDependencies(staging);
      execFileSync(process.execPath, ['scripts/build.js'], { cwd: staging, stdio: 'inherit' });
      if (!existsSync(dir)) renameSync(staging, dir);
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }
  installDependencies(dir);
  return dir;
}
