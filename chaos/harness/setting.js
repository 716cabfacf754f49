// A home and an environment that belong to one suite alone.
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { Quintet } from '../../dist/client/index.js';
import { findTemporal } from '../../dist/local/server/temporal-binary.js';

const LARGEST_DISK_TO_FILL = 2 ** 30;

export const CLI = path.join(import.meta.dirname, '../../bin/quintet.js');

export const scriptOf = (name) => path.join(import.meta.dirname, 'scripts', `${name}.sh`);
const folderIn = (parent) => realpathSync(mkdtempSync(path.join(parent, 'quintet-chaos-')));

export function writeFiles(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), text);
  }
}

export function whyNotToFill(dir) {
  const { blocks, bsize } = statfsSync(dir);
  if (blocks * bsize <= LARGEST_DISK_TO_FILL) return undefined;
  return `${dir} would be filled, and is on a disk of over 1 GB. Mount a small one.`;
}

/** With `smallDisk`, the home and the repositories are on it, and the evidence is not. */
export async function makeSetting({ smallDisk }) {
  const dir = folderIn(os.tmpdir());
  const disk = smallDisk ? folderIn(smallDisk) : dir;
  const [bin, home] = [path.join(dir, 'bin'), path.join(disk, 'home')];
  const env = {
    PATH: [bin, path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    HOME: dir,
    GIT_CONFIG_NOSYSTEM: '1',
    QUINTET_HOME: home,
    QUINTET_TEMPORAL_BIN: await findTemporal({ env: process.env }),
    CHAOS_GIT: await which('git'),
    /** A folder that no confined process can see. */
    CHAOS_HIDDEN: path.join(home, 'server'),
  };
  mkdirSync(bin);
  for (const name of ['moment', 'git', 'filter', 'tree', 'check']) {
    copyFileSync(scriptOf(name), path.join(bin, name));
  }
  writeFiles(dir, { '.gitconfig': '[user]\nname = Chaos\nemail = chaos@example.com\n' });
  return {
    dir,
    disk,
    home,
    env,
    fillsDisk: Boolean(smallDisk),
    /** The real git, which passes no moment. */
    gitIn:
      (cwd) =>
      (...args) =>
        execFileSync(env.CHAOS_GIT, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    /** It starts nothing by reading, so that a dead server stays dead until `up`. */
    client: new Quintet({ env, passive: true }),
    remove() {
      for (const each of [disk, dir]) rmSync(each, { recursive: true, force: true });
    },
  };
}
