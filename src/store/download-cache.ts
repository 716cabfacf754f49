import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';

/** Where the programs that Quintet downloads are kept. All of a user's homes share it. */
export function downloadCache(env: Partial<Environment>): string {
  const home = env.HOME || os.homedir();
  const fallback = path.join(home, process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return path.resolve(env.XDG_CACHE_HOME || fallback, 'quintet');
}
