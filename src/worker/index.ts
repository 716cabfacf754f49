// The package's `quintet/worker` export.
import { outsideTarget } from '../local/outside.js';
import type { WorkerOptions } from './options.js';
import { type RunningWorker, startHost } from './worker.js';

export type {
  Agent,
  AgentEvent,
  AgentTool,
  Steer,
  TurnContext,
  TurnEnd,
  TurnRequest,
} from '../agents/agent.js';
export type { WorkerOptions } from './options.js';
export { type RunningWorker, untilSignalled } from './worker.js';

/** Starts a worker for the Temporal server that the environment or its profile names. */
export async function startWorker(options: WorkerOptions = {}): Promise<RunningWorker> {
  return startHost(await outsideTarget(options.env ?? process.env), options, 'outside');
}
