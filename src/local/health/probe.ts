// Whether a service that is running also answers.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../../store/home.js';
import { countedSilence, cpuUseOf } from './cpu-use.js';
import { type Instance, isRunning, signal } from '../process/instance.js';
import { httpUrlOf, isReady, readRecord, type Service } from '../records.js';
import { request } from '../request.js';

/** Seconds of silence, after which a service is said to hang, and after which it is killed. */
export const SILENCE = { reported: 4, fatal: 25 };

/** `slow`: it was silent until `until` aborted, perhaps for want of a core. */
export type Probed = 'fine' | 'slow' | 'hung';

type Target = Instance & { url: string };

/** None for a service that is not up, and for the worker of a release that answered no probes. */
function targetOf(home: Home, service: Service): Target | undefined {
  const record = readRecord(home, service);
  if (!record || !isReady(record)) return undefined;
  const url =
    'ports' in record ? `${httpUrlOf(record.ports)}/api/v1/system-info` : record.healthUrl;
  return url ? { pid: record.pid, birth: record.birth, url } : undefined;
}

/** Seconds are counted one by one and not read from a clock, so a machine's sleep is one second. */
async function ask(target: Target, seconds: number, until?: AbortSignal): Promise<Probed> {
  const over = new AbortController();
  const end = () => over.abort();
  // A refused connection is no hang: it has just died, or this process may not use the network.
  void request(target.url, { signal: over.signal }).then(end, end);
  const waited = () => sleep(1000, true, { signal: over.signal }).catch(() => false);
  try {
    let [silence, before] = [0, cpuUseOf(target.pid)];
    while ((await waited()) && isRunning(target)) {
      const after = cpuUseOf(target.pid);
      [silence, before] = [silence + countedSilence(before, after), after];
      if (silence >= seconds) return 'hung';
      if (until?.aborted) return 'slow';
    }
    return 'fine';
  } finally {
    end();
  }
}

export async function probe(home: Home, service: Service, until?: AbortSignal): Promise<Probed> {
  const target = targetOf(home, service);
  return target ? ask(target, SILENCE.reported, until) : 'fine';
}

/** True when it hung, and is gone. This needs no lock, whose holder may be waiting for that service. */
export async function killIfHung(home: Home, service: Service, until?: AbortSignal) {
  const target = targetOf(home, service);
  if (!target || (await ask(target, SILENCE.fatal, until)) !== 'hung') return false;
  signal(-target.pid, 'SIGKILL');
  for (let tries = 0; tries < 100 && isRunning(target); tries++) await sleep(50);
  return true;
}
