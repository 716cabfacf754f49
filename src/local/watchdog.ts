// Starting the process that restarts the services. Call this with the home's lock held.
import { messageOf } from '../domain/errors.js';
import { inPackage } from '../domain/package.js';
import { SMALL_NODE_FLAGS } from '../processes/programs.js';
import { end, launch } from './process/daemon.js';
import { type LocalOptions, wantsWatchdog } from './options.js';
import { saveRecord } from './records.js';
import { forgetRestarts } from './health/restarts.js';

// `killall node` kills the watchdog along with the worker. It spares this shell, which starts the
// watchdog again.
const AGAIN_IF_KILLED = 'while "$@"; [ $? -gt 128 ]; do sleep 1; done';

/** The services work without one, so a failure is only told. */
export async function replaceWatchdog(options: LocalOptions): Promise<void> {
  const { home, env, workerEntry = '', buildFile = '' } = options;
  try {
    await end(options, 'watchdog', 'stopped');
    forgetRestarts(home);
    if (!wantsWatchdog(env)) return;
    const node = [
      process.execPath,
      ...SMALL_NODE_FLAGS,
      inPackage('dist/local/watchdog-process.js'),
    ];
    const { record } = await launch(options, {
      service: 'watchdog',
      command: ['/bin/sh', '-c', AGAIN_IF_KILLED, 'quintet', ...node, workerEntry, buildFile],
      env: { QUINTET_HOME: home.root },
      details: {},
    });
    saveRecord(home, 'watchdog', { ...record, phase: 'ready' });
  } catch (error) {
    options.onProgress?.(`Nothing will restart the services if they die: ${messageOf(error)}`);
  }
}
