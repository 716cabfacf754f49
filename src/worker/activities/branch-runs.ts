// The activities by which a follow-up, or a landing queue, learns of the other runs on a branch.
import { existsSync } from 'node:fs';
import { Context } from '@temporalio/activity';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { whileRepeating } from '../../activities/host/repeating.js';
import type { Dependencies } from '../../activities/dependencies.js';
import { lastToFinish, runsOnBranch } from '../../domain/follow-up/follows.js';
import {
  type BranchRun,
  type BranchRunActivities,
  inheritanceOf,
} from '../../domain/follow-up/inheritance.js';
import { initialState, type RunInput } from '../../domain/run/state.js';
import type { RunStatus } from '../../domain/run/status.js';
import { STATE_QUERY } from '../../workflows/signals.js';
import type { Runs } from '../../activities/pulls/watching.js';
import { QuintetError } from '../../domain/errors.js';

const HEARTBEAT_MS = 1000;
const POLL_MS = { least: 100, most: 5000 };

export const withHeartbeats = <T>(work: () => Promise<T>) =>
  whileRepeating(HEARTBEAT_MS, async () => Context.current().heartbeat(), work);

/** Undefined when the server has no such run. */
async function describe(client: Client, id: string) {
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

export function readRuns({ home }: Pick<Dependencies, 'home'>, client: Client): Runs {
  async function find(id: string): Promise<BranchRun | undefined> {
    const found = await describe(client, id);
    if (!found) return undefined;
    const { status, isOpen, endedAt } = found;
    const ended = status?.state === 'done' ? 'done' : 'ended';
    return { id, first: status?.first, state: isOpen ? 'open' : ended, endedAt };
  }
  return {
    find,
    onBranch: (first, wasUsed) =>
      runsOnBranch<BranchRun>(
        first,
        async (id) =>
          (await find(id)) ??
          (wasUsed?.(id) || existsSync(home.run(id, 'turns')) ? 'used' : undefined),
      ),
    async status(id) {
      const status = (await describe(client, id))?.status;
      if (!status) {
        throw new QuintetError(
          `The server no longer has the run ${id}.`,
          'Start a new run from its branch, with --base.',
        );
      }
      return status;
    },
    read: (id) => client.workflow.getHandle(id).query<RunInput>(STATE_QUERY),
  };
}

export function createBranchRunActivities(
  deps: Pick<Dependencies, 'home'>,
  client: Client,
): BranchRunActivities {
  const runs = readRuns(deps, client);
  const findAll = (ids: string[]) => Promise.all(ids.map((id) => runs.find(id)));

  async function openRuns(ids: string[]): Promise<string[]> {
    return (await findAll(ids)).flatMap((run) => (run?.state === 'open' ? run.id : []));
  }

  async function awaitRuns(ids: string[]): Promise<void> {
    const began = Date.now();
    while ((await openRuns(ids)).length > 0) {
      const pause = Math.max(POLL_MS.least, (Date.now() - began) / 20);
      await Context.current().sleep(Math.min(pause, POLL_MS.most));
    }
  }

  async function inherit(ids: string[]) {
    const last = lastToFinish((await findAll(ids)).filter((run) => run !== undefined));
    if (!last) return null;
    const input = await runs.read(last.id);
    return inheritanceOf(input.spec, initialState(input));
  }

  return {
    openRuns,
    branchRuns: (first) => runs.onBranch(first),
    async finishedRun(id) {
      const status = (await describe(client, id))?.status;
      return status?.state === 'done' ? status : null;
    },
    awaitRuns: (ids) => withHeartbeats(() => awaitRuns(ids)),
    inherit: (ids) => withHeartbeats(() => inherit(ids)),
  };
}
