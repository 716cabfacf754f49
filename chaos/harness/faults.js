// The faults that any suite can use. Each says whether it has hit something: only then is it counted.
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { inspectServices } from '../../dist/local/services.js';
import { kill, standingAt } from './processes.js';

const DISK_FULL_MS = 3000;

/** To choose from. */
export const CRASHES = ['worker', 'worker', 'worker', 'server', 'worker and server'];

const killService =
  (service) =>
  ({ client }) => {
    const pid = inspectServices(client.machine.home)[`${service}Pid`];
    return pid !== undefined && kill(pid);
  };

/** The ancestors of the process at the trap whose commands match, the nearest first. */
const above = ({ dir, disk }, { trap }, pattern) =>
  standingAt(trap, dir, disk).filter(({ command }) => pattern.test(command));

const killAlone = (victim) => victim !== undefined && kill(victim.pid);
const killFamily = (victim) => victim !== undefined && victim.family.filter(kill).length > 0;

/** In a filter or a hook git leaves its own locks. Before a ref moves, its lock is left for it. */
function killGit(setting, place) {
  const [git] = above(setting, place, /^(\/bin\/sh )?\S*\/git /);
  if (git && place.lock) {
    mkdirSync(path.dirname(place.lock), { recursive: true });
    writeFileSync(place.lock, '');
  }
  return killFamily(git);
}

function fillDisk({ disk }) {
  const ballast = path.join(disk, 'ballast');
  if (existsSync(ballast)) return false;
  try {
    for (const block = Buffer.alloc(2 ** 22); ;) appendFileSync(ballast, block);
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
  setTimeout(() => rmSync(ballast, { force: true }), DISK_FULL_MS);
  return true;
}

const KILLS = {
  worker: killService('worker'),
  server: killService('server'),
  git: killGit,
  agent: (...at) => killAlone(above(...at, /^\S*node \S*\/agent\.js /)[0]),
  /** bubblewrap alone, which must take all that is inside with it. */
  sandbox: (...at) => killAlone(above(...at, /^\S*bwrap /).at(-1)),
  /** A test runner, with its children. */
  runner: (...at) => killFamily(above(...at, /^\S*node --test/)[0]),
  /** The child in which a runner runs one file. */
  test: (...at) => killAlone(above(...at, /^\S*node .*\.test\.js$/)[0]),
};

/**
 * Returns the kind of fault that it was, or nothing if it missed. `fault` names victims, as in
 * `git and worker`, or one of the suite's `own`, which returns its kind.
 */
export async function strike(setting, fault, place, own = {}) {
  if (own[fault]) return own[fault]();
  if (fault === 'disk') return fillDisk(setting) && 'full disk';
  const hit = fault.split(' and ').filter((victim) => KILLS[victim](setting, place));
  return hit.length > 0 && `kill -9 ${hit.join(' and ')}`;
}
