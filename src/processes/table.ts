// The system's process table: /proc where there is one, `ps` elsewhere (macOS).
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import os from 'node:os';
import { codeOf } from '../domain/errors.js';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Seconds after boot. Unlike the wall clock, this never jumps. */
  started: number;
}

export interface ProcessTable {
  /** Every live process. Zombies are dead. */
  list(): ProcessRow[];
  /** Those of `pids` whose environment has the entry `NAME=value`. */
  carrying(pids: number[], entry: string): number[];
}

export const TICKS_PER_SECOND = 100;

export function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return ''; // It has just ended, or is another user's.
  }
}

/** The fields of a `stat` file from the state on. The name before them may hold any character. */
export const statFields = (stat: string) => stat.slice(stat.lastIndexOf(')') + 2).split(' ');

export const procTable: ProcessTable = {
  list: () =>
    readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap((pid) => {
        const stat = readProc(pid, 'stat');
        const fields = statFields(stat);
        if (!stat || fields[0] === 'Z') return [];
        const started = Number(fields[19]) / TICKS_PER_SECOND;
        return { pid: Number(pid), parent: Number(fields[1]), group: Number(fields[2]), started };
      }),
  carrying: (pids, entry) =>
    pids.filter((pid) => readProc(pid, 'environ').split('\0').includes(entry)),
};

function ps(args: string[]): string[] {
  try {
    return execFileSync('ps', args, { encoding: 'latin1', maxBuffer: Infinity }).trim().split('\n');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw error;
    return []; // `ps -p` fails when none of its processes is left.
  }
}

/** Reads `[[days-]hours:]minutes:seconds`. */
export function elapsedSeconds(text: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(/[-:]/).map(Number).reverse();
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}

export const psTable: ProcessTable = {
  list: () =>
    ps(['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'stat=', '-o', 'etime=']).flatMap(
      (line) => {
        const [pid, parent, group, state = 'Z', elapsed = ''] = line.trim().split(/\s+/);
        if (state.startsWith('Z')) return [];
        const started = os.uptime() - elapsedSeconds(elapsed);
        return { pid: Number(pid), parent: Number(parent), group: Number(group), started };
      },
    ),
  carrying: (pids, entry) =>
    pids.length === 0
      ? []
      : ps(['eww', '-o', 'pid=', '-o', 'command=', '-p', pids.join(',')])
          .filter((line) => line.split(' ').includes(entry))
          .map((line) => Number.parseInt(line, 10)),
};

export const systemTable = existsSync('/proc/self/stat') ? procTable : psTable;

/** `ps` counts whole seconds, and a process starts a moment after its time is noted. */
export const START_SLACK_SECONDS = 3;

/** A process, told apart from a later one that is given the same pid. */
export interface ProcessId {
  pid: number;
  started: number;
}

export function identify(pid: number): ProcessId | undefined {
  const row = systemTable.list().find((candidate) => candidate.pid === pid);
  return row && { pid, started: row.started };
}

export function isSame(a: ProcessId, b: ProcessId): boolean {
  return a.pid === b.pid && Math.abs(a.started - b.started) <= START_SLACK_SECONDS;
}

export function isAlive(id: ProcessId): boolean {
  return systemTable.list().some((row) => isSame(row, id));
}
