import { mkdirSync } from 'node:fs';
import path from 'node:path';

/** Go and uv fail without a cache to write to, and in a sandbox the user's own is out of reach. */
export function makeCaches(stateDir: string, agent: string) {
  const dir = path.join(stateDir, `${agent}-caches`);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  return { dir, env: { GOCACHE: path.join(dir, 'go'), UV_CACHE_DIR: path.join(dir, 'uv') } };
}
