// `gc` by the user's settings, for a worker to call now and then.
import { runEnvironment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { mirrorAt, packMirror } from '../../git/remote/mirror.js';
import type { LocalOptions } from '../../local/options.js';
import { collecting } from '../../local/removing.js';
import { overUserConfig } from '../../request/files/config-file.js';
import { listDir, readJson, writeJson } from '../../store/files.js';
import { Backend } from '../backend.js';
import { collect, type Collected } from './gc.js';

type Options = Pick<LocalOptions, 'home' | 'env'>;

/** Measuring reads the size of every file. */
const EVERY_MS = 3 * 3_600_000;

async function packMirrors({ home, env }: Options, signal: AbortSignal) {
  const failed: Collected['failed'] = [];
  for (const name of listDir(home.path('mirrors')).filter((each) => each.endsWith('.git'))) {
    const mirror = mirrorAt(home.path('mirrors', name), runEnvironment(env));
    await collecting(home, () => packMirror(mirror, signal)).catch((error: unknown) => {
      failed.push({ kind: 'mirrors', name, bytes: 0, error: messageOf(error) });
    });
  }
  return failed;
}

/** Undefined when it is off, or not yet due. Settings that cannot be read remove nothing. */
export async function applyRetention(
  options: Options,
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
  const policy = {
    olderThanMs: retention.age,
    recordsOlderThanMs: retention.records,
    maxBytes: retention.size,
    byPerson: false,
  };
  const collected = await collect(backend, policy, { signal }).finally(() => backend.close());
  writeJson(file, Date.now());
  collected.failed.push(...(await packMirrors(options, signal)));
  return collected;
}
