// The background worker. Call these with the home's lock held.
import type { ChildProcess } from 'node:child_process';
import { inPackage } from '../domain/package.js';
import { buildOf, mayKeepRunning } from './build.js';
import { end, launch, START_TIMEOUT_MS, startFailure } from './process/daemon.js';
import { isRunning } from './process/instance.js';
import type { LocalOptions } from './options.js';
import { readRecord, type Records, saveRecord } from './records.js';

type Worker = Records['worker'];

/**
 * Only the command that launched a worker can hear it say 'ready'. When that command was killed,
 * a young worker is replaced, and an old one, which may be in the middle of a turn, is trusted.
 */
function hasStarted({ phase, launchedAt }: Worker): boolean {
  return phase === 'ready' || (phase === 'starting' && Date.now() - launchedAt > START_TIMEOUT_MS);
}

/** Resolves to why it is not ready, or to undefined when it is. */
function awaitReady(child: ChildProcess, server: Promise<void>): Promise<string | undefined> {
  let timer: NodeJS.Timeout;
  return new Promise<string | undefined>((resolve, reject) => {
    timer = setTimeout(resolve, START_TIMEOUT_MS, `was not ready in ${START_TIMEOUT_MS / 1000} s`);
    child.on('message', (message) => message === 'ready' && resolve(undefined));
    child.once('exit', (code, signal) =>
      resolve(`ended as it started (${signal ?? `exit code ${code}`})`),
    );
    server.catch(reject);
  }).finally(() => {
    clearTimeout(timer);
    if (child.connected) child.disconnect();
  });
}

/** Leaves a fitting worker on `address`, and returns its pid. It starts while `server` does. */
export async function ensureWorker(
  options: LocalOptions,
  address: string,
  server: Promise<void>,
): Promise<number> {
  const { home, onProgress, workerEntry = inPackage('dist/worker-bundle/background.js') } = options;
  const build = buildOf(options);
  const last = readRecord(home, 'worker');
  const running = last && isRunning(last) ? last : undefined;
  if (
    running?.address === address &&
    hasStarted(running) &&
    (await mayKeepRunning(running.build, build))
  ) {
    saveRecord(home, 'worker', { ...running, phase: 'ready' });
    return running.pid;
  }

  onProgress?.(running ? 'Restarting the worker' : 'Starting the worker');
  await end(options, 'worker', 'ending');
  const { child, record } = await launch(options, {
    service: 'worker',
    command: [process.execPath, workerEntry],
    env: { QUINTET_HOME: home.root, TEMPORAL_ADDRESS: address },
    details: { address, build },
  });
  let healthUrl: string | undefined;
  child.on('message', (message: { healthUrl?: string }) => (healthUrl ??= message.healthUrl));
  try {
    const why = await awaitReady(child, server);
    if (why) throw startFailure(home, 'worker', why);
  } catch (error) {
    await end(options, 'worker', 'ending');
    throw error;
  }
  saveRecord(home, 'worker', { ...record, healthUrl, phase: 'ready' });
  return record.pid;
}
