// What the activities are given to work with.
import type { Client } from '@temporalio/client';
import { Capacity, type HostLimits } from '../activities/host/capacity.js';
import { Locks } from '../activities/host/locks.js';
import type { Dependencies } from '../activities/dependencies.js';
import type { Agent } from '../agents/agent.js';
import { createAgent } from '../agents/create-agent.js';
import { runEnvironment } from '../domain/environment.js';
import { nameHost } from '../store/host-name.js';
import { subIssuesIn } from '../workflows/signals.js';

export interface Wiring extends Pick<Dependencies, 'home' | 'supervisor' | 'draining'> {
  client: Client;
  env: Record<string, string | undefined>;
  limits: HostLimits;
  agents?: Record<string, Agent>;
  repos?: string[];
}

export function createDependencies(wiring: Wiring): Dependencies {
  const { home, supervisor, draining, client } = wiring;
  return {
    home,
    host: { name: nameHost(home), repos: wiring.repos ?? null },
    capacity: new Capacity(wiring.limits),
    locks: new Locks(),
    draining,
    supervisor,
    createAgent: (spec) => createAgent(spec, wiring.agents),
    workList: async (runId) =>
      subIssuesIn((await client.workflow.getHandle(runId).describe()).memo ?? {}),
    fallbackEnv: runEnvironment(wiring.env),
    temporalEnv: {
      TEMPORAL_API_KEY: wiring.env.TEMPORAL_API_KEY ?? '',
      TEMPORAL_TLS_CLIENT_KEY_DATA: wiring.env.TEMPORAL_TLS_CLIENT_KEY_DATA ?? '',
    },
  };
}
