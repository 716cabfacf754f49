import path from 'node:path';
import { makePrivateDir } from '../../store/files.js';

/** Go and uv fail without a cache to write to, and in a sandbox the user's own is out of reach. */
export function makeCaches(stateDir: string, agent: string) {
  const dir = path.join(stateDir, `${agent}-caches`);
  makePrivateDir(dir);
  return { dir, env: { GOCACHE: path.join(dir, 'go'), UV_CACHE_DIR: path.join(dir, 'uv') } };
}
