import type { Agent } from '../agents/agent.js';
import type { Environment } from '../domain/environment.js';
import type { AgentSpec } from '../domain/run/turns/role.js';
import type { SubIssueStatus } from '../domain/team/team.js';
import type { Supervisor } from '../processes/supervisor.js';
import type { Home } from '../store/home.js';
import type { Capacity } from './host/capacity.js';
import type { Locks } from './host/locks.js';
import type { Found } from '../sandbox/find-sandbox.js';
import type { Endpoint } from '../sandbox/policy.js';

/** What a worker gives to the activities of all its runs. */
export interface Dependencies {
  home: Home;
  /** `repos` is null when it may work on any. */
  host: { name: string; repos: string[] | null };
  capacity: Capacity;
  locks: Locks;
  /** Waits while `gc` removes anything in one of these folders. */
  waitForRemoval: (folders: string[]) => Promise<void>;
  /** Aborts when the worker begins to shut down. */
  draining: AbortSignal;
  supervisor: Supervisor;
  findSandbox: (env: Environment) => Promise<Found>;
  /** Where Temporal and its UI listen, which no confined process may reach. */
  temporalEndpoints: () => Endpoint[];
  /** The files that hold the worker's credentials for it. */
  temporalFiles: string[];
  createAgent: (spec: AgentSpec) => Agent;
  /** The sub-issues or seats of a team, as its lead has published them. */
  workList: (runId: string) => Promise<SubIssueStatus[]>;
  /** For runs that were started on another machine, and so brought no environment. */
  fallbackEnv: Environment;
  /** No run is given these, but a process may find them, and they must then stay out of its log. */
  temporalEnv: Environment;
}
