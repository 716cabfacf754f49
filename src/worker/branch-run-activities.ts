// The activities by which a follow-up, or a landing queue, learns of the other runs on a branch.
import { Context } from '@temporalio/activity';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { whileRepeating } from '../activities/host/repeating.js';
import { type BranchRunActivities, inheritanceOf } from '../domain/follow-up/inheritance.js';
import { initialState, type RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { STATE_QUERY } from '../workflows/signals.js';

const HEARTBEAT_MS = 1000;
const POLL_MS = { least: 100, most: 5000 };

const beating = <T>(work: () => Promise<T>) =>
  whileRepeating(HEARTBEAT_MS, async () => Context.current().heartbeat(), work);

export function createBranchRunActivities(client: Client): BranchRunActivities {
  /** Undefined when the server has no such run. */
  async function find(id: string) {
    try {
      const { status, memo } = await client.workflow.getHandle(id).describe();
      const isOpen = status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW';
      return { isOpen, status: memo?.status as RunStatus | undefined };
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    }
  }

  async function openRuns(ids: string[]): Promise<string[]> {
    const found = await Promise.all(ids.map(find));
    return ids.filter((_, index) => found[index]?.isOpen);
  }

  async function awaitRuns(ids: string[]): Promise<void> {
    const began = Date.now();
    while ((await openRuns(ids)).length > 0) {
      const pause = Math.max(POLL_MS.least, (Date.now() - began) / 20);
      await Context.current().sleep(Math.min(pause, POLL_MS.most));
    }
  }

  async function inherit(ids: string[]) {
    for (const id of ids.toReversed()) {
      if ((await find(id))?.status?.state !== 'done') continue;
      const input = await client.workflow.getHandle(id).query<RunInput>(STATE_QUERY);
      return inheritanceOf(input.spec, initialState(input));
    }
    return null;
  }

  return {
    openRuns,
    awaitRuns: (ids) => beating(() => awaitRuns(ids)),
    inherit: (ids) => beating(() => inherit(ids)),
  };
}
