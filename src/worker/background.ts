// The entry point of a home's background worker.
import { trimLogs } from '../local/services.js';
import { Home } from '../store/home.js';
import { runWorker } from './worker.js';

const TRIM_LOGS_MS = 10 * 60_000;

const home = Home.from(process.env);
setInterval(trimLogs, TRIM_LOGS_MS, home);

await runWorker({
  home,
  connectionOptions: { address: process.env.TEMPORAL_ADDRESS },
  namespace: 'default',
  env: process.env,
  // The command that started us may be gone by now.
  onReady: () => process.send?.('ready', () => {}),
});
process.exit(0);
