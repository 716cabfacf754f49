import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];

/**
 * An editable install in the user's virtualenv points at the user's own checkout, so tests would pass
 * on code that is not the candidate's. PYTHONPATH comes before it.
 */
export function importingFrom(dir: string, env: Environment): Environment {
  if (!MANIFESTS.some((name) => existsSync(path.join(dir, name)))) return env;
  const src = path.join(dir, 'src');
  const own = existsSync(src) && !existsSync(path.join(src, '__init__.py')) ? src : dir;
  return { ...env, PYTHONPATH: [own, env.PYTHONPATH].filter(Boolean).join(path.delimiter) };
}
