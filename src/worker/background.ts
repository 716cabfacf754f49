// The entry point of a home's background worker.
import { trimLogs } from '../local/process/logs.js';
import { LOOPBACK, readRecord } from '../local/records.js';
import { ensureWatchdog } from '../local/services.js';
import { Home } from '../store/home.js';
import { serveHealth } from './health.js';
import { collectGarbageSooner } from './heap.js';
import { startHost, untilSignalled } from './worker.js';

const TRIM_LOGS_MS = 10 * 60_000;
const CHECK_WATCHDOG_MS = 5000;

collectGarbageSooner();
const home = Home.from(process.env);
setInterval(trimLogs, TRIM_LOGS_MS, home);

async function checkWatchdog(): Promise<void> {
  // A watchdog that was turned off, or whose home is gone, is not restarted.
  const phase = readRecord(home, 'watchdog')?.phase;
  if (phase && phase !== 'stopped') await ensureWatchdog({ home, env: process.env });
}
setInterval(() => void checkWatchdog().catch(() => {}), CHECK_WATCHDOG_MS);

const { port } = await serveHealth(`${LOOPBACK}:0`, async () => null);
process.send?.({ healthUrl: `http://${LOOPBACK}:${port}/healthz` }, () => {});

const worker = await startHost(
  { connectionOptions: { address: process.env.TEMPORAL_ADDRESS }, namespace: 'default' },
  // On one's own machine, the runs that one starts are the limit.
  { turns: Infinity, checks: Infinity },
  'embedded',
);
// The command that started us may be gone by now.
process.send?.('ready', () => {});
await untilSignalled(worker);
process.exit(0);
