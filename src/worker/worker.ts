// Wires the activities to their dependencies, and runs a Temporal worker until it is told to stop.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import {
  NativeConnection,
  type NativeConnectionOptions,
  Runtime,
  Worker,
} from '@temporalio/worker';
import { pino } from 'pino';
import { createActivities } from '../activities/index.js';
import { messageOf } from '../domain/errors.js';
import { runGitElsewhere } from '../git/git.js';
import { Supervisor } from '../processes/supervisor.js';
import type { Home } from '../store/home.js';
import { TASK_QUEUE } from '../workflows/messages.js';
import { createDependencies } from './dependencies.js';
import { workerIdentity } from './identity.js';
import { takeOver } from './takeover.js';

export interface WorkerOptions {
  home: Home;
  connectionOptions: NativeConnectionOptions;
  namespace: string;
  /** The environment for runs that bring none. */
  env: Record<string, string | undefined>;
  onReady?: () => void;
}

const RECONNECT_MS = 100;
const CONNECT_PATIENCE_MS = 60_000;

const log = pino({ base: undefined }, pino.destination({ fd: 2, sync: true }));

function installRuntime(): void {
  const at = (level: 'warn' | 'error') => (message: string, meta?: Record<string, unknown>) => {
    const { workflowId, activityType, error } = meta ?? {};
    log[level]({ runId: workflowId, activityType, error: error && messageOf(error) }, message);
  };
  const quiet = () => {};
  Runtime.install({
    logger: {
      log: (level, message, meta) => {
        if (level === 'WARN' || level === 'ERROR') {
          at(level === 'WARN' ? 'warn' : 'error')(message, meta);
        }
      },
      trace: quiet,
      debug: quiet,
      info: quiet,
      warn: at('warn'),
      error: at('error'),
    },
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
  });
}

/** The server may be starting at the same time as we are. */
async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + CONNECT_PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(RECONNECT_MS);
    }
  }
}

/** Resolves after SIGTERM or SIGINT, once the running activities have ended their processes. */
export async function runWorker({
  home,
  namespace,
  env,
  ...options
}: WorkerOptions): Promise<void> {
  installRuntime();
  const stopGitRunner = runGitElsewhere();
  const supervisor = new Supervisor(home.processes);
  await supervisor.sweep();

  const connection = await patiently(() => NativeConnection.connect(options.connectionOptions));
  await patiently(() => connection.workflowService.describeNamespace({ namespace }));
  const client = new Client({ connection, namespace });
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue: TASK_QUEUE,
    identity: workerIdentity(home),
    workflowBundle: { codePath: fileURLToPath(new URL('../workflow-bundle.js', import.meta.url)) },
    activities: createActivities(
      createDependencies({ home, supervisor, client, env, draining: new AbortController().signal }),
    ),
    // Cancellation reaches an activity in the reply to a heartbeat.
    maxHeartbeatThrottleInterval: '1 second',
    // A dead worker's sticky queue would otherwise hold each of its runs for ten seconds.
    stickyQueueScheduleToStartTimeout: '1 second',
    shutdownGraceTime: 0,
  });

  const stopped = new AbortController();
  const running = worker.run();
  log.info({ namespace, taskQueue: TASK_QUEUE }, 'The worker is ready');
  options.onReady?.();
  takeOver(client, home, stopped.signal).catch((error: unknown) =>
    log.warn(
      { error: messageOf(error) },
      'Could not take over; interrupted work resumes when it times out',
    ),
  );
  try {
    await running;
  } finally {
    stopped.abort();
    supervisor.close();
    stopGitRunner();
    await connection.close();
  }
}
