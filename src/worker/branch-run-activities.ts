// The activities by which a follow-up, or a landing queue, learns of the other runs on a branch.
import { existsSync } from 'node:fs';
import { Context } from '@temporalio/activity';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { whileRepeating } from '../activities/host/repeating.js';
import type { Dependencies } from '../activities/dependencies.js';
import { lastToFinish, runsOnBranch } from '../domain/follow-up/follows.js';
import {
  type BranchRun,
  type BranchRunActivities,
  inheritanceOf,
} from '../domain/follow-up/inheritance.js';
import { initialState, type RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { STATE_QUERY } from '../workflows/signals.js';

const HEARTBEAT_MS = 1000;
const POLL_MS = { least: 100, most: 5000 };

const beating = <T>(work: () => Promise<T>) =>
  whileRepeating(HEARTBEAT_MS, async () => Context.current().heartbeat(), work);

export function createBranchRunActivities(
  { home }: Pick<Dependencies, 'home'>,
  client: Client,
): BranchRunActivities {
  /** Undefined when the server has no such run. */
  async function find(id: string) {
    try {
      const { status, memo, closeTime } = await client.workflow.getHandle(id).describe();
      const isOpen = status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW';
      return {
        isOpen,
        endedAt: closeTime?.toISOString(),
        status: memo?.status as RunStatus | undefined,
      };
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
    const found = await Promise.all(ids.map(branchRun));
    const last = lastToFinish(found.filter((run) => typeof run === 'object'));
    if (!last) return null;
    const input = await client.workflow.getHandle(last.id).query<RunInput>(STATE_QUERY);
    return inheritanceOf(input.spec, initialState(input));
  }

  async function branchRun(id: string): Promise<BranchRun | 'used' | undefined> {
    const found = await find(id);
    if (!found) return existsSync(home.run(id, 'turns')) ? 'used' : undefined;
    const ended = found.status?.state === 'done' ? 'done' : 'ended';
    const { status, isOpen, endedAt } = found;
    return { id, first: status?.first, state: isOpen ? 'open' : ended, endedAt };
  }

  return {
    openRuns,
    branchRuns: (first) => runsOnBranch(first, branchRun),
    async finishedRun(id) {
      const status = (await find(id))?.status;
      return status?.state === 'done' ? status : null;
    },
    awaitRuns: (ids) => beating(() => awaitRuns(ids)),
    inherit: (ids) => beating(() => inherit(ids)),
  };
}
