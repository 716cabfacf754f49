// The entry point of a home's background worker.
import { trimLogs } from '../local/services.js';
import { Home } from '../store/home.js';
import { startHost, untilSignalled } from './worker.js';

const TRIM_LOGS_MS = 10 * 60_000;

const home = Home.from(process.env);
setInterval(trimLogs, TRIM_LOGS_MS, home);

const worker = await startHost(
  { connectionOptions: { address: process.env.TEMPORAL_ADDRESS }, namespace: 'default' },
  // On one's own machine, the runs that one starts are the limit.
  { turns: Infinity, checks: Infinity },
);
// The command that started us may be gone by now.
process.send?.('ready', () => {});
await untilSignalled(worker);
process.exit(0);
