// Strikes. A fault is counted only when it has really hit something.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspectServices } from '../dist/local/services.js';
import { familyOf, kill } from './processes.js';

const DISK_FULL_MS = 3000;

function killService({ client }, service) {
  const pid = inspectServices(client.machine.home)[`${service}Pid`];
  return pid !== undefined && kill(pid);
}

const killAgent = ({ dir, disk }, { pid }) => familyOf(pid, dir, disk).slice(0, 1).some(kill);

/** In a filter or a hook git leaves its own locks. Before a ref moves, its lock is left for it. */
function killGit({ dir, disk }, { pid, lock }) {
  const family = familyOf(pid, dir, disk);
  if (family.length > 0 && lock) {
    mkdirSync(path.dirname(lock), { recursive: true });
    writeFileSync(lock, '');
  }
  return family.filter(kill).length > 0;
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

const BLOWS = {
  worker: (setting) => killService(setting, 'worker'),
  server: (setting) => killService(setting, 'server'),
  agent: killAgent,
  git: killGit,
  disk: fillDisk,
};

function strike(setting, fault, moment, target) {
  const hit = fault.split(' and ').filter((victim) => BLOWS[victim](setting, target));
  if (hit.length === 0) return [];
  return [{ kind: fault === 'disk' ? 'full disk' : `kill -9 ${hit.join(' and ')}`, moment }];
}

/** Strikes whenever a trap of the run is sprung, and once blindly. Returns the faults. */
export async function harass(setting, scenario, ended, beforeStrike) {
  const stage = setting.stageOf(scenario);
  const faults = [];
  let blindAt = performance.now() + scenario.blind.afterMs;
  while (!ended.aborted) {
    for (const trap of readdirSync(path.join(stage, 'sprung'))) {
      const [pid, lock] = readFileSync(path.join(stage, 'sprung', trap), 'utf8').split('\n');
      const moment = path.parse(trap).name;
      await beforeStrike(moment);
      faults.push(...strike(setting, scenario.traps[trap], moment, { pid: Number(pid), lock }));
      for (const folder of ['sprung', 'traps']) rmSync(path.join(stage, folder, trap));
    }
    if (performance.now() > blindAt) {
      blindAt = Infinity;
      faults.push(...strike(setting, scenario.blind.fault, 'blind'));
    }
    await sleep(25);
  }
  return faults;
}
