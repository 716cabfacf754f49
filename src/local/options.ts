import type { Home } from '../store/home.js';

export interface LocalOptions {
  home: Home;
  /** The caller's environment. It finds the Temporal CLI; the services see almost none of it. */
  env: Record<string, string | undefined>;
  onProgress?: (text: string) => void;
  /** Has `ensureServer` refuse, and not start it, when the server is down. */
  passive?: boolean;
  /** The worker's script. Default: `dist/worker-bundle/background.js`. */
  workerEntry?: string;
  /** The JSON file that describes the worker's build. Default: `dist/build.json`. */
  buildFile?: string;
  /** How long a service has between SIGTERM and SIGKILL. Default: 10 s. */
  stopGraceMs?: number;
}

export const wantsWatchdog = (env: LocalOptions['env']) => env.QUINTET_WATCHDOG !== 'off';
