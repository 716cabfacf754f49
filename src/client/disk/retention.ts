// `gc` by the user's settings, for a worker to call now and then.
import { runEnvironment } from '../../domain/environment.js';
import type { LocalOptions } from '../../local/options.js';
import { overUserConfig } from '../../request/files/config-file.js';
import { readJson, writeJson } from '../../store/files.js';
import { Backend } from '../backend.js';
import { collect, type Collected } from './gc.js';

/** Measuring reads the size of every file. */
const EVERY_MS = 3 * 3_600_000;

/** Undefined when it is off, or not yet due. Settings that cannot be read remove nothing. */
export async function applyRetention(
  options: Pick<LocalOptions, 'home' | 'env'>,
  signal: AbortSignal,
): Promise<Collected | undefined> {
  const { retention } = await overUserConfig(runEnvironment(options.env));
  if (!retention.enabled) return undefined;
  const file = options.home.path('gc', 'last.json');
  const last = readJson<number>(file);
  // A home's first worker only starts the clock.
  if (last === undefined) writeJson(file, Date.now());
  if (last === undefined || Math.abs(Date.now() - last) < Math.min(EVERY_MS, retention.age)) {
    return undefined;
  }

  const backend = new Backend({ ...options, passive: true });
  const policy = { olderThanMs: retention.age, maxBytes: retention.size, byPerson: false };
  const collected = await collect(backend, policy, { signal }).finally(() => backend.close());
  writeJson(file, Date.now());
  return collected;
}
