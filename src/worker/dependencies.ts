// What the activities are given to work with.
import path from 'node:path';
import type { Client } from '@temporalio/client';
import { Capacity, type HostLimits } from '../activities/host/capacity.js';
import { Locks } from '../activities/host/locks.js';
import type { Dependencies } from '../activities/dependencies.js';
import type { Agent } from '../agents/agent.js';
import { createAgent } from '../agents/create-agent.js';
import { runEnvironment } from '../domain/environment.js';
import { nameHost } from '../store/host-name.js';
import { subIssuesIn } from '../workflows/signals.js';
import { LOOPBACK, readRecord } from '../local/records.js';
import { waitForRemoval } from '../local/removing.js';
import { sandboxFinder } from '../sandbox/find-sandbox.js';
import { endpointOf, splitHost } from '../sandbox/network/reach.js';
import type { Endpoint } from '../sandbox/policy.js';

export interface Wiring extends Pick<Dependencies, 'home' | 'supervisor' | 'draining'> {
  /** Absent for a turn outside any run, which has no team. */
  client?: Client;
  /** Temporal's address. */
  address?: string;
  env: Record<string, string | undefined>;
  limits: HostLimits;
  agents?: Record<string, Agent>;
  repos?: string[];
  /** For such a turn too, which must not make the home look like a worker's. */
  hostName?: string;
}

const TEMPORAL_PORT = 7233;

/** The embedded server's are read each time, since a restart may change them. */
function temporalEndpoints({ home, address, env }: Wiring): Endpoint[] {
  const embedded = readRecord(home, 'server')?.ports;
  const ports = embedded ? [embedded.grpc, embedded.http, embedded.ui] : [];
  const endpoints = ports.map((port) => ({ host: LOOPBACK, port }));
  const { host, port = TEMPORAL_PORT } = splitHost(address ?? 'localhost');
  endpoints.push({ host, port });
  if (env.QUINTET_UI_URL && URL.canParse(env.QUINTET_UI_URL)) {
    endpoints.push(endpointOf(new URL(env.QUINTET_UI_URL)));
  }
  return endpoints;
}

export function createDependencies(wiring: Wiring): Dependencies {
  const { home, supervisor, draining, client } = wiring;
  return {
    home,
    host: { name: wiring.hostName ?? nameHost(home), repos: wiring.repos ?? null },
    capacity: new Capacity(wiring.limits),
    locks: new Locks(),
    waitForRemoval: (folders) => waitForRemoval(home, folders),
    draining,
    supervisor,
    findSandbox: sandboxFinder(),
    temporalEndpoints: () => temporalEndpoints(wiring),
    temporalFiles: [
      wiring.env.TEMPORAL_TLS_CLIENT_KEY_PATH,
      wiring.env.TEMPORAL_CONFIG_FILE,
    ].flatMap((file) => (file ? path.resolve(file) : [])),
    createAgent: (spec) => createAgent(spec, wiring.agents),
    workList: async (runId) =>
      subIssuesIn((await client?.workflow.getHandle(runId).describe())?.memo ?? {}),
    fallbackEnv: runEnvironment(wiring.env),
    temporalEnv: {
      TEMPORAL_API_KEY: wiring.env.TEMPORAL_API_KEY ?? '',
      TEMPORAL_TLS_CLIENT_KEY_DATA: wiring.env.TEMPORAL_TLS_CLIENT_KEY_DATA ?? '',
    },
  };
}
