// What a worker does beside its activities. None of it is needed for a run to be right.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { Runtime } from '@temporalio/worker';
import type { Logger } from 'pino';
import type { Dependencies } from '../activities/dependencies.js';
import { release } from '../activities/host/checkpoint-sync.js';
import { messageOf } from '../domain/errors.js';
import { GATE_CHOICES } from '../domain/gates/gate.js';
import { rootOf } from '../domain/team/lineage.js';
import type { RunStatus } from '../domain/run/status.js';
import { CheckpointRemote } from '../git/remote/checkpoint-remote.js';
import { mirrorAt } from '../git/remote/mirror.js';
import { listDir } from '../store/files.js';
import { LEASE_FILE } from '../store/portable.js';
import { failDeadAttempts } from './dead-attempts.js';

const EVERY_MS = { gates: 15_000, clearOut: 10 * 60_000, retention: 10 * 60_000 };
/** A worker's first moments belong to the run that started it. */
const RETENTION_DELAY_MS = 3000;

/** The environment in which a client finds this worker's server. */
type ClientEnv = Record<string, string | undefined>;

/** Every worker reports the whole namespace's gates. */
async function countOpenGates(client: Client): Promise<void> {
  const kinds: string[] = [];
  for await (const { memo } of client.workflow.list({ query: "ExecutionStatus = 'Running'" })) {
    const { gates = [] } = (memo?.status ?? {}) as Partial<RunStatus>;
    kinds.push(...gates.map(({ kind }) => kind));
  }
  const gauge = Runtime.instance().metricMeter.createGauge(
    'quintet_open_gates',
    'int',
    undefined,
    'Gates that wait for a person',
  );
  for (const kind of Object.keys(GATE_CHOICES)) {
    gauge.set(kinds.filter((each) => each === kind).length, { kind });
  }
}

/** Removes the folders of runs that have ended or moved away. */
async function clearOutRuns(client: Client, deps: Dependencies): Promise<void> {
  const { home, host, capacity, locks, draining } = deps;
  for (const id of listDir(home.path('runs')).filter((each) =>
    existsSync(home.run(each, LEASE_FILE)),
  )) {
    const top = rootOf(id);
    const described = await client.workflow
      .getHandle(top)
      .describe()
      // Perhaps it is of another namespace, or past its retention.
      .catch(() => undefined);
    const status = described?.memo?.status as RunStatus | undefined;
    if (!status?.host || !status.checkpoints) continue;
    if (status.host === host.name && described?.status.name === 'RUNNING') continue;

    const remote = new CheckpointRemote(
      mirrorAt(home.mirror(status.repo), deps.fallbackEnv),
      status.checkpoints,
      id,
    );
    await locks
      .alone(id, async () => {
        if (!capacity.isAtWork(top)) await release(home, remote, id, draining);
      })
      // What cannot be pushed is kept, and tried again the next time.
      .catch(() => {});
  }
}

async function retain({ home, draining }: Dependencies, env: ClientEnv, log: Logger) {
  await sleep(RETENTION_DELAY_MS, undefined, { signal: draining });
  const { applyRetention } = await import('../client/disk/retention.js');
  const {
    removed = [],
    failed = [],
    notices,
  } = (await applyRetention({ home, env }, draining)) ?? {};
  if (removed.length > 0) log.info({ removed, notices }, 'Retention has freed the disk');
  if (failed.length > 0) log.warn({ failed }, 'Retention could not remove everything');
}

/** They last until the worker drains. */
export function startMaintenance(
  client: Client,
  deps: Dependencies,
  log: Logger,
  { measured, env }: { measured: boolean; env: ClientEnv },
): void {
  const { draining: signal } = deps;
  async function repeat(what: string, work: () => Promise<void>, everyMs?: number) {
    do {
      await work().catch((error: unknown) => {
        if (!signal.aborted) log.warn({ error: messageOf(error) }, `Could not ${what}`);
      });
    } while (everyMs && (await sleep(everyMs, true, { signal }).catch(() => false)));
  }
  void repeat('take over; interrupted work resumes when it times out', () =>
    failDeadAttempts(client, deps.home, signal),
  );
  void repeat('clear out ended runs', () => clearOutRuns(client, deps), EVERY_MS.clearOut);
  void repeat('apply retention', () => retain(deps, env, log), EVERY_MS.retention);
  if (measured) void repeat('count open gates', () => countOpenGates(client), EVERY_MS.gates);
}
