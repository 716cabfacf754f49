// The embedded Temporal server. Call these with the home's lock held.
import { setTimeout as sleep } from 'node:timers/promises';
import { userName } from '../../processes/user-name.js';
import { messageOf } from '../../domain/errors.js';
import { SEARCH_ATTRIBUTES } from '../../domain/render/search-attributes.js';
import { timeLimit } from '../../domain/time-limit.js';
import type { Home } from '../../store/home.js';
import { end, launch, POLL_MS, START_TIMEOUT_MS, startFailure } from '../process/daemon.js';
import { completeDatabase, databaseVersion, prepareDatabase } from './database.js';
import { isRunning } from '../process/instance.js';
import { logOf, MAX_LOG_BYTES, readTail } from '../process/logs.js';
import type { LocalOptions } from '../options.js';
import { choosePorts } from './ports.js';
import {
  DATABASE_FILE,
  httpUrlOf,
  LOOPBACK,
  type Ports,
  readRecord,
  type Records,
  saveRecord,
} from '../records.js';
import { request } from '../request.js';
import { chooseProgram } from './server-program.js';

export type Server = Records['server'];

const RETENTION_SECONDS = 10 * 365 * 24 * 60 * 60;
const NAMESPACE_REFRESH_MS = 1000;
const REQUEST_TIMEOUT_MS = 10_000;

const PRAGMAS = ['journal_mode=WAL', 'synchronous=FULL'];
const SETTINGS = [
  'history.transferProcessorMaxPollRPS=1000',
  'system.enableActivityEagerExecution=true',
  'frontend.enableServerVersionCheck=false',
  // The development server would read them from its database for every page of a history.
  'system.forceSearchAttributesCacheRefreshOnRead=false',
  `system.namespaceCacheRefreshInterval="${NAMESPACE_REFRESH_MS}ms"`,
];

/** The server picks its metrics and internal ports itself, on the same IP address. */
function argumentsFor(ports: Ports): string[] {
  return [
    ['server', 'start-dev'],
    ['--ip', LOOPBACK, '--port', `${ports.grpc}`, '--http-port', `${ports.http}`],
    ['--ui-ip', LOOPBACK, '--ui-port', `${ports.ui}`],
    ['--db-filename', DATABASE_FILE],
    ...Object.entries(SEARCH_ATTRIBUTES).map((pair) => ['--search-attribute', pair.join('=')]),
    ...PRAGMAS.map((pragma) => ['--sqlite-pragma', pragma]),
    ...SETTINGS.map((setting) => ['--dynamic-config-value', setting]),
  ].flat();
}

/** The running server, or a new one. Either may not be ready: see `awaitServer`. */
export async function launchServer(options: LocalOptions): Promise<Server> {
  const { home, onProgress } = options;
  const last = readRecord(home, 'server');
  if (last && ['starting', 'ready'].includes(last.phase) && isRunning(last)) return last;

  const program = await chooseProgram(options);
  onProgress?.('Starting the Temporal server');
  await end(options, 'server', 'ending');
  const ports = await choosePorts(last?.ports);
  prepareDatabase(home);
  const { record } = await launch(options, {
    service: 'server',
    command: [program.file, ...argumentsFor(ports), ...program.quietFlags],
    // It does not start if it cannot name its user.
    env: { TEMPORAL_VERSION_CHECK_DISABLED: '1', USER: userName(options.env) },
    details: { ports, program: program.file },
  });
  return record;
}

function outputOf(home: Home, server: Server): string {
  return readTail(logOf(home, 'server'), server.logOffset, MAX_LOG_BYTES).toString();
}

/** Whether another program took one of its ports between their choice and their use. */
export function lostPort(home: Home, server: Server): boolean {
  return !isRunning(server) && outputOf(home, server).includes('address already in use');
}

async function call<T>(server: Server, route: string, body?: object): Promise<T> {
  const { status, text } = await request(
    `${httpUrlOf(server.ports)}/api/v1/${route}`,
    { signal: timeLimit(REQUEST_TIMEOUT_MS) },
    body && JSON.stringify(body),
  );
  if (status !== 200) throw new Error(`${route}: ${status} ${text}`);
  return JSON.parse(text) as T;
}

/** Throws while the server cannot be used. Safe to repeat from any point. */
async function finishStart(home: Home, server: Server): Promise<void> {
  // It prints its UI's URL once the ports are its own. Until then, another program could answer.
  if (!new RegExp(`http://\\S+:${server.ports.ui}\\b`).test(outputOf(home, server))) {
    throw new Error('it is not listening');
  }
  await call(server, 'namespaces/default');
  if (databaseVersion(home)) return;

  const config = { workflowExecutionRetentionTtl: `${RETENTION_SECONDS}s` };
  await call(server, 'namespaces/default/update', { config });
  // A run that ended before the server refreshed its cache would still be deleted after a day.
  await sleep(NAMESPACE_REFRESH_MS * 1.25);
  const { serverVersion } = await call<{ serverVersion: string }>(server, 'cluster-info');
  completeDatabase(home, serverVersion);
}

/** Takes a server to ready, whichever command launched it. One that does not get there is ended. */
export async function awaitServer(options: LocalOptions, server: Server): Promise<void> {
  if (server.phase === 'ready') return;
  const { home } = options;
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (isRunning(server)) {
    try {
      await finishStart(home, server);
      return saveRecord(home, 'server', { ...server, phase: 'ready' });
    } catch (error) {
      if (performance.now() > deadline) {
        const why = `was not ready in ${START_TIMEOUT_MS / 1000} s (${messageOf(error)})`;
        const failure = startFailure(home, 'server', why);
        await end(options, 'server', 'ending');
        throw failure;
      }
    }
    await sleep(POLL_MS);
  }
  throw startFailure(home, 'server', 'ended as it started');
}

/** Rejects if the server ends before `over`. A worker would wait a minute for it, with the lock held. */
export async function watchServer(home: Home, server: Server, over: AbortSignal): Promise<void> {
  for (; !over.aborted; await sleep(POLL_MS)) {
    if (!isRunning(server)) throw startFailure(home, 'server', 'ended while the worker started');
  }
}
