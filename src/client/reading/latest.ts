// The runs that matter now, read in a time that does not grow with the home's age.
import { DELIVERY_MEMO, type PublishedDelivery } from '../../domain/landing/delivery.js';
import { type PublishedWatch, WATCH_MEMO } from '../../domain/pulls/watch.js';
import { hasEnded, ownAttempts, type RunStatus } from '../../domain/run/status.js';
import { LANDING_WORKFLOW, PULL_WATCHER_WORKFLOW } from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { decode } from '../transport/transport.js';
import { findRun } from './find-run.js';
import { eachRun, listExecutions, newestFirst, search } from './status.js';

/** A page also has the open runs, and sub-issues. */
const SPARE_IN_A_PAGE = 20;
const LARGEST_PAGE = 1000;

const hasChildren = (run: RunStatus) => run.subIssues.length + ownAttempts(run).length > 0;

/** The first runs of the branches that are watched, queued, or left a queue to wait for a person. */
async function underWayToTheirBranch(backend: Backend): Promise<string[]> {
  const query = `WorkflowType IN ('${LANDING_WORKFLOW}', '${PULL_WATCHER_WORKFLOW}') AND ExecutionStatus = 'Running'`;
  const entries = (await listExecutions(backend, query)).flatMap(({ memo }) =>
    Object.entries(memo?.fields ?? {}),
  );
  return entries.flatMap(([name, payload]) => {
    if (name === WATCH_MEMO) return decode<PublishedWatch>(payload)?.first ?? [];
    if (!name.startsWith(DELIVERY_MEMO)) return [];
    const state = decode<PublishedDelivery>(payload)?.state;
    return state === 'queued' || state === 'waiting' ? name.slice(DELIVERY_MEMO.length) : [];
  });
}

/**
 * The open runs, those whose landing or pull request is not over, and the `count` wanted ones that
 * ended last. Each comes with its children. The newest first.
 */
export async function latestRuns(
  backend: Backend,
  count: number,
  isWanted: (root: RunStatus) => boolean,
): Promise<RunStatus[]> {
  const runs = new Map<string, RunStatus>();
  let [ended, lastEnd] = [0, ''];
  for await (const run of eachRun(backend, '', Math.min(count + SPARE_IN_A_PAGE, LARGEST_PAGE))) {
    if (run.endedAt && !run.parent && hasEnded(run) && isWanted(run) && ++ended > count) {
      lastEnd = run.endedAt;
      break;
    }
    runs.set(run.id, run);
  }
  if (!lastEnd) return newestFirst([...runs.values()]);

  for (const id of await underWayToTheirBranch(backend)) {
    const found = runs.get(id) ?? (await findRun(backend, id))?.status;
    if (found) runs.set(id, found);
  }
  // Their children may have ended before the last run that was read.
  const leads = [...runs.values()].filter(
    (run) => !run.parent && hasChildren(run) && run.startedAt <= lastEnd,
  );
  for (const { id } of leads) {
    for (const child of await search(backend, `WorkflowId STARTS_WITH '${id}.'`)) {
      runs.set(child.id, child);
    }
  }
  return newestFirst([...runs.values()]);
}
