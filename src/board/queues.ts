// The landing queues, as the runs' own deliveries tell them.
import type { RunStatus } from '../client/index.js';
import type { Queue } from './protocol.js';

type Entry = Queue['entries'][number];

/** Those that have left the queue to wait for a person come last. */
const byTurn = ({ delivery: a }: Entry, { delivery: b }: Entry) =>
  Number(!a.queuedAt) - Number(!b.queuedAt) || (a.queuedAt ?? '').localeCompare(b.queuedAt ?? '');

/** `runs` has the newest first, so each branch is listed as its last run. */
export function queuesIn(runs: RunStatus[]): Queue[] {
  const queues = new Map<string, Queue>();
  for (const { id, first = id, description, repo, delivery } of runs) {
    if (delivery?.state !== 'queued' && delivery?.state !== 'waiting') continue;
    // Its watcher waits, and no queue.
    if (delivery.pullRequest) continue;
    const key = `${repo}\0${delivery.onto}`;
    const queue = queues.get(key) ?? { repo, onto: delivery.onto, entries: [] };
    queues.set(key, queue);
    if (!queue.entries.some((entry) => entry.first === first)) {
      queue.entries.push({ id, first, description, delivery });
    }
  }
  return [...queues.values()].map((queue) => ({
    ...queue,
    entries: queue.entries.toSorted(byTurn),
  }));
}
