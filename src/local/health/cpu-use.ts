// What the system says a process is doing. It tells one that hangs from one that waits for a core.
import { existsSync, readdirSync } from 'node:fs';
import { elapsedSeconds, readProc, statFields, TICKS_PER_SECOND } from '../../processes/table.js';
import { askPs } from '../process/instance.js';

export interface CpuUse {
  /** One of its threads is running, or waits for a core or the disk. */
  working: boolean;
  cpuSeconds: number;
}

function cpuUseFromProc(pid: number): CpuUse {
  const [user = 0, system = 0] = statFields(readProc(pid, 'stat')).slice(11, 13).map(Number);
  const cpuSeconds = (user + system) / TICKS_PER_SECOND;
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    const states = threads.map((thread) => statFields(readProc(pid, `task/${thread}/stat`))[0]);
    return { working: states.includes('R') || states.includes('D'), cpuSeconds };
  } catch {
    return { working: false, cpuSeconds };
  }
}

export function cpuUseFromPs(pid: number): CpuUse {
  const [state = '', time = '0'] = askPs(pid, 'time=').words;
  return { working: /^[RDU]/.test(state), cpuSeconds: elapsedSeconds(time) };
}

export const cpuUseOf = existsSync('/proc/self/stat') ? cpuUseFromProc : cpuUseFromPs;

/** With this much of a core, a healthy service has had time to answer. */
const ENOUGH_OF_A_CORE = 0.25;

/**
 * How much of one silent second counts toward a hang. It is less than 1 if the process was waiting
 * for a core or the disk.
 */
export function countedSilence(before: CpuUse, after: CpuUse): number {
  if (!before.working && !after.working) return 1;
  return Math.min(Math.max(after.cpuSeconds - before.cpuSeconds, 0) / ENOUGH_OF_A_CORE, 1);
}
