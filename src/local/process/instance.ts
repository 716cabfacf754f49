// Services and locks are recorded on disk for months, across reboots and clock changes, and every
// command looks at them. So a process is named by an exact mark that takes one lookup to check.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { codeOf } from '../../domain/errors.js';
import { statFields } from '../../processes/table.js';

/** One process, told apart from any other that has had or will have its pid. */
export interface Instance {
  pid: number;
  /** When it started, in a form that survives a reboot and a change of the clock. */
  birth: string;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

function birthFromProc(pid: number): string | undefined {
  try {
    const fields = statFields(readFileSync(`/proc/${pid}/stat`, 'latin1'));
    if (fields[0] === 'Z') return undefined;
    return `${readFileSync(BOOT_ID, 'latin1').trim()}+${fields[19]}`;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
    throw error;
  }
}

/** A process's state and one more column, as words. */
export function askPs(pid: number, column: string) {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-o', column, '-p', String(pid)], {
    encoding: 'latin1',
    env: { PATH: '/usr/bin:/bin', LC_ALL: 'C', TZ: 'UTC' },
  });
  return { words: (stdout ?? '').trim().split(/\s+/), error };
}

export function birthFromPs(pid: number): string | undefined {
  const { words, error } = askPs(pid, 'lstart=');
  if (error) throw error;
  const [state, ...date] = words;
  return !state || state.startsWith('Z') ? undefined : date.join('-');
}

const birthOf = existsSync(BOOT_ID) ? birthFromProc : birthFromPs;

/** Names a process that is known to be running. */
export function instanceOf(pid: number): Instance {
  const birth = birthOf(pid);
  if (birth === undefined) throw new Error(`Process ${pid} has ended.`);
  return { pid, birth };
}

/** A negative target is a process group. One that has ended is no error. */
export function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

export function isRunning({ pid, birth }: Instance): boolean {
  return birthOf(pid) === birth;
}
