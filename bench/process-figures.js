// What Linux says that a process has used.
import { readFileSync } from 'node:fs';
import { systemTable } from '../dist/processes/table.js';

const TICKS_PER_SECOND = 100;

export const childrenOf = (pid) =>
  systemTable.list().flatMap((row) => (row.parent === pid ? row.pid : []));

export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** Resident memory. */
export function memoryMb(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const read = (name) =>
    Math.round((new RegExp(`${name}:\\s+(\\d+)`).exec(status)[1] * 1024) / 1e6);
  return { now: read('VmRSS'), peak: read('VmHWM') };
}
