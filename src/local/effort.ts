// What the system says a process is doing. It tells one that hangs from one that waits its turn.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

export interface Effort {
  /** One of its threads is running, or waits for a core or the disk. */
  working: boolean;
  cpuSeconds: number;
}

const TICKS_PER_SECOND = 100;

/** The fields from the state on. None when it has just ended. */
function statOf(dir: string): string[] {
  try {
    const stat = readFileSync(`${dir}/stat`, 'latin1');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  } catch {
    return [];
  }
}

function effortFromProc(pid: number): Effort {
  const tasks = `/proc/${pid}/task`;
  const [user = 0, system = 0] = statOf(`/proc/${pid}`).slice(11, 13).map(Number);
  const cpuSeconds = (user + system) / TICKS_PER_SECOND;
  try {
    const states = readdirSync(tasks).map((thread) => statOf(`${tasks}/${thread}`)[0]);
    return { working: states.includes('R') || states.includes('D'), cpuSeconds };
  } catch {
    return { working: false, cpuSeconds };
  }
}

export function effortFromPs(pid: number): Effort {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-o', 'time=', '-p', String(pid)], {
    encoding: 'latin1',
    env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' },
  });
  const [state = '', time = '0'] = (stdout ?? '').trim().split(/\s+/);
  const cpuSeconds = time.split(/[-:]/).reduce((sum, part) => sum * 60 + Number(part), 0);
  return { working: /^[RDU]/.test(state), cpuSeconds };
}

export const effortOf = existsSync('/proc/self/stat') ? effortFromProc : effortFromPs;

/** With this much of a core, a healthy service has had time to answer. */
const ENOUGH_OF_A_CORE = 0.25;

/** How much of a second without an answer is held against a process: less, if it was kept waiting. */
export function blameFor(before: Effort, after: Effort): number {
  if (!before.working && !after.working) return 1;
  return Math.min(Math.max(after.cpuSeconds - before.cpuSeconds, 0) / ENOUGH_OF_A_CORE, 1);
}
