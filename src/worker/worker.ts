// Runs a host: workflows from the shared queue, claims while it has room, and its own runs' activities.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { NativeConnection, Worker } from '@temporalio/worker';
import pRetry from 'p-retry';
import { createClaims } from '../activities/claim.js';
import { createActivities } from '../activities/index.js';
import type { Environment } from '../domain/environment.js';
import { messageOf, QuintetError } from '../domain/errors.js';
import { runGitElsewhere } from '../git/git.js';
import { Supervisor } from '../processes/supervisor.js';
import { Home } from '../store/home.js';
import { nameHost } from '../store/host-name.js';
import { payloadCodec } from '../store/payload-codec.js';
import { PayloadKeys } from '../store/payload-keys.js';
import { CLAIMS_QUEUE, hostQueue, TASK_QUEUE } from '../workflows/messages.js';
import { createAdmissions } from './admissions.js';
import { clearOutRuns, countOpenGates, registerSearchAttributes } from './chores.js';
import { createDependencies } from './dependencies.js';
import { serveHealth } from './health.js';
import { workerIdentity } from './identity.js';
import { ACTIVITY_SLOTS, checkAddresses, limitsOf, type WorkerOptions } from './options.js';
import { onlyWithRoom } from './room.js';
import { takeOver } from './takeover.js';
import { createLog, installRuntime } from './telemetry.js';

export interface RunningWorker {
  /** Its name in a run's status. */
  host: string;
  /** Ends its agents, checkpoints, and hands its runs over. Resolves when `stopped` does. */
  drain(): Promise<void>;
  /** Rejects when the worker fails. */
  stopped: Promise<void>;
}

type Target = Required<ClientConnectConfig>;

const CONNECT_PATIENCE_MS = 60_000;
const READY_PATIENCE_MS = 2000;
const EVERY_MS = { gates: 15_000, clearOut: 10 * 60_000 };

/** The server may be starting at the same time as we are. */
async function connect({ connectionOptions, namespace }: Target): Promise<NativeConnection> {
  const patience = {
    retries: Infinity,
    factor: 1,
    minTimeout: 100,
    maxRetryTime: CONNECT_PATIENCE_MS,
  };
  try {
    const connection = await pRetry(() => NativeConnection.connect(connectionOptions), patience);
    await pRetry(() => connection.workflowService.describeNamespace({ namespace }), patience);
    return connection;
  } catch (error) {
    throw new QuintetError(
      `Temporal does not serve the namespace ${namespace} at ${connectionOptions.address}. Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the credentials. (${messageOf(error)})`,
    );
  }
}

/** Resolves once the worker is polling. */
export async function startHost(target: Target, options: WorkerOptions): Promise<RunningWorker> {
  const { env = process.env, repos, agents } = options;
  const { namespace } = target;
  const limits = limitsOf(options);
  checkAddresses(options);
  const dataConverter = { payloadCodecs: [payloadCodec(new PayloadKeys(env.QUINTET_PAYLOAD_KEY))] };
  const home = Home.from(env);
  const host = nameHost(home);
  const log = createLog(env as Environment, host);
  installRuntime(log, options.metrics);

  const cleanUps: (() => unknown)[] = [];
  const cleanUp = async () => {
    for (const each of cleanUps.toReversed()) await each();
  };
  const draining = new AbortController();
  let whyNotReady = async (): Promise<string | null> => 'starting';
  try {
    if (options.health) cleanUps.push(await serveHealth(options.health, () => whyNotReady()));
    cleanUps.push(runGitElsewhere());
    const supervisor = new Supervisor(home.processes);
    cleanUps.push(() => supervisor.close());
    await supervisor.sweep();

    log.info({ address: target.connectionOptions.address, namespace }, 'Connecting');
    const connection = await connect(target);
    cleanUps.push(() => connection.close());
    const client = new Client({ connection, namespace, dataConverter });
    await registerSearchAttributes(connection, target, log);

    const wiring = { home, supervisor, client, env, limits, repos, agents };
    const deps = createDependencies({ ...wiring, draining: draining.signal });
    const activities = { ...createActivities(deps), ...createAdmissions(deps, client) };
    const claims = createClaims(deps);
    const shared = {
      connection,
      namespace,
      dataConverter,
      identity: workerIdentity(home),
      // Cancellation reaches an activity in the reply to a heartbeat.
      maxHeartbeatThrottleInterval: '1 second',
      shutdownGraceTime: 0,
    } as const;
    const workers = await Promise.all([
      Worker.create({
        ...shared,
        taskQueue: TASK_QUEUE,
        workflowBundle: {
          codePath: fileURLToPath(new URL('../workflow-bundle.js', import.meta.url)),
        },
        activities,
        // A dead worker's sticky queue would otherwise hold each of its runs for ten seconds.
        stickyQueueScheduleToStartTimeout: '1 second',
      }),
      Worker.create({
        ...shared,
        taskQueue: hostQueue(host),
        activities: { ...activities, ...claims },
        maxConcurrentActivityTaskExecutions: ACTIVITY_SLOTS,
      }),
      Worker.create({
        ...shared,
        taskQueue: CLAIMS_QUEUE,
        activities: claims,
        tuner: onlyWithRoom(deps.capacity),
        maxConcurrentActivityTaskPolls: 1,
      }),
    ]);

    function stop(): void {
      if (!draining.signal.aborted) log.info('Draining');
      draining.abort();
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
    }
    const runs = workers.map((worker) => worker.run().finally(stop));
    const stopped = Promise.allSettled(runs)
      .then(cleanUp)
      .then(() => Promise.all(runs))
      .then(() => log.info('Stopped'));
    whyNotReady = async () => {
      if (draining.signal.aborted) return 'draining';
      const asked = connection.withDeadline(Date.now() + READY_PATIENCE_MS, () =>
        connection.workflowService.describeNamespace({ namespace }),
      );
      const late = sleep(READY_PATIENCE_MS, false);
      return (await Promise.race([asked.catch(() => false), late]))
        ? null
        : 'Temporal does not answer';
    };
    log.info({ ...limits, repos }, 'The worker is ready');

    async function chore(what: string, work: () => Promise<void>, everyMs?: number) {
      const { signal } = draining;
      do {
        await work().catch((error: unknown) => {
          if (!signal.aborted) log.warn({ error: messageOf(error) }, `Could not ${what}`);
        });
      } while (everyMs && (await sleep(everyMs, true, { signal }).catch(() => false)));
    }
    void chore('take over; interrupted work resumes when it times out', () =>
      takeOver(client, home, draining.signal),
    );
    void chore('clear out ended runs', () => clearOutRuns(client, deps), EVERY_MS.clearOut);
    if (options.metrics) {
      void chore('count open gates', () => countOpenGates(client), EVERY_MS.gates);
    }

    return { host, stopped, drain: () => (stop(), stopped) };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}

/** Resolves after SIGTERM or SIGINT, once the worker has drained. */
export async function untilSignalled(worker: RunningWorker): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => void worker.drain().catch(() => {}));
  }
  await worker.stopped;
}
