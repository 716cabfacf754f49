// A host, from its start to the end of its drain.
import { Client } from '@temporalio/client';
import { startGitRunner } from '../git/git.js';
import { Supervisor } from '../processes/supervisor.js';
import { Home } from '../store/home.js';
import { nameHost } from '../store/host-name.js';
import { payloadCodec } from '../store/payloads/codec.js';
import { PayloadKeys } from '../store/payloads/keys.js';
import { startMaintenance } from './maintenance.js';
import { answers, connect, type Target } from './connection.js';
import { createDependencies } from './dependencies.js';
import { serveHealth } from './health.js';
import { checkAddresses, limitsOf, type WorkerOptions } from './options.js';
import { createPollers, HEARTBEAT_INTERVAL } from './pollers.js';
import { registerSearchAttributes } from './registration.js';
import { createLog, installRuntime } from './telemetry.js';

export interface RunningWorker {
  /** Its name in a run's status. */
  host: string;
  /** Ends its agents, checkpoints, and hands its runs over. Resolves when `stopped` does. */
  drain(): Promise<void>;
  /** Rejects when the worker fails. */
  stopped: Promise<void>;
}

/** Resolves once the worker is polling. */
export async function startHost(
  target: Target,
  options: WorkerOptions,
  server: keyof typeof HEARTBEAT_INTERVAL,
): Promise<RunningWorker> {
  const { env = process.env, repos, agents } = options;
  const { namespace } = target;
  const limits = limitsOf(options);
  checkAddresses(options);
  const dataConverter = { payloadCodecs: [payloadCodec(new PayloadKeys(env.QUINTET_PAYLOAD_KEY))] };
  const home = Home.from(env);
  const host = nameHost(home);
  const log = createLog(env, host);
  installRuntime(log, options.metrics);

  const cleanUps: (() => unknown)[] = [];
  const cleanUp = async () => {
    for (const each of cleanUps.toReversed()) await each();
  };
  const draining = new AbortController();
  let whyNotReady = async (): Promise<string | null> => 'starting';
  try {
    const health = options.health && (await serveHealth(options.health, () => whyNotReady()));
    if (health) cleanUps.push(health.close);
    cleanUps.push(startGitRunner());
    const supervisor = new Supervisor(home.processes);
    cleanUps.push(() => supervisor.close());
    await supervisor.sweep();

    log.info({ address: target.connectionOptions.address, namespace }, 'Connecting');
    const connection = await connect(target);
    cleanUps.push(() => connection.close());
    const client = new Client({ connection, namespace, dataConverter });
    await registerSearchAttributes(connection, target, log);

    const { address } = target.connectionOptions;
    const wiring = { home, supervisor, client, address, env, limits, repos, agents };
    const deps = createDependencies({ ...wiring, draining: draining.signal });
    const workers = await createPollers(deps, client, {
      connection,
      namespace,
      dataConverter,
      maxHeartbeatThrottleInterval: HEARTBEAT_INTERVAL[server],
    });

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
      return (await answers(connection, namespace)) ? null : 'Temporal does not answer';
    };
    if (server === 'outside') {
      // Its runs bring no environment, so this is the sandbox that they will have.
      const { sandbox, fault } = await deps.findSandbox(deps.fallbackEnv);
      if (sandbox) log.info({ sandbox: sandbox.name }, 'Commands run in a sandbox');
      else log.warn({ fault }, "There is no sandbox, so commands run with the worker's rights");
    }
    // Once the caller listens for signals, so that one sent at this line drains the worker.
    setImmediate(() => log.info({ ...limits, repos }, 'The worker is ready'));
    startMaintenance(client, deps, log, {
      measured: Boolean(options.metrics),
      // With an address, a client would take the embedded server for an outside one.
      env: server === 'embedded' ? { ...env, TEMPORAL_ADDRESS: undefined } : env,
    });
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
