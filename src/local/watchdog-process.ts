// The watchdog: it kills a service that hangs, and starts one that is dead.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/errors.js';
import { Home } from '../store/home.js';
import { restartFailed } from './control.js';
import { endProcess } from './process/daemon.js';
import { findMarked } from './process/marks.js';
import type { LocalOptions } from './options.js';
import { killIfHung, SILENCE } from './health/probe.js';
import { failedServices, readRecord, type Service, SERVICES } from './records.js';
import { forgetRestarts, pauseAfter, saveRestarts } from './health/restarts.js';
import { lastProgram } from './server/server-program.js';

const POLL_S = 2;
/** Services that have been up for this long are no longer failing "in a row". */
const STABLE_S = 120;

const home = Home.from(process.env);
const [workerEntry, buildFile] = process.argv.slice(2).map((given) => given || undefined);
/** The watchdog's record names the shell that restarts it, and not this process. */
const shell = process.ppid;

const log = (text: string) => console.error(new Date().toISOString(), text);

async function repeat(look: () => Promise<void>): Promise<never> {
  for (;;) {
    await look().catch((error: unknown) => log(messageOf(error)));
    await sleep(POLL_S * 1000);
  }
}

async function exitIfUnwanted(): Promise<void> {
  const own = readRecord(home, 'watchdog');
  // The `down` of a release that had no watchdog stops only the services.
  const stopped = own?.phase === 'stopped' || readRecord(home, 'server')?.phase === 'stopped';
  if (own?.pid === shell && !stopped) return;
  // When the home has been removed, nothing else knows of its services.
  for (const service of SERVICES) {
    for (const found of findMarked(home, service)) {
      if (found.pid !== readRecord(home, service)?.pid) await endProcess(service, found);
    }
  }
  process.exit(0);
}

let [count, downFor, upFor, hung] = [0, 0, 0, false];

async function killHung(service: Service): Promise<void> {
  if (!(await killIfHung(home, service))) return;
  log(`Killed the ${service}, which gave no answer for ${SILENCE.fatal} s`);
  hung = true;
}

async function restartDead(): Promise<void> {
  const services = failedServices(home);
  [downFor, upFor] = services.length > 0 ? [downFor + POLL_S, 0] : [0, upFor + POLL_S];
  if (count > 0 && upFor >= STABLE_S) {
    count = 0;
    forgetRestarts(home);
  }
  if (services.length === 0 || downFor < pauseAfter(count, hung)) return;

  [downFor, hung] = [0, false];
  const env = { ...process.env, QUINTET_TEMPORAL_BIN: lastProgram(home) };
  const options: LocalOptions = { home, env, workerEntry, buildFile, onProgress: log };
  const outcome = await restartFailed(options).then(
    (restarted) => restarted && {},
    (error: unknown) => ({ error: messageOf(error) }),
  );
  if (!outcome) return;
  count += 1;
  if ('error' in outcome) log(outcome.error);
  // Writing the note would recreate a home that has been removed.
  if (readRecord(home, 'watchdog')) saveRestarts(home, { count, services, ...outcome });
}

// A log on a full disk must not end the watchdog.
process.stderr.on('error', () => {});
// Each by itself: a worker's start waits for a server that may hang meanwhile.
await Promise.all([
  repeat(exitIfUnwanted),
  repeat(restartDead),
  ...SERVICES.map((service) => repeat(() => killHung(service))),
]);
