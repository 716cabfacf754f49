import {
  condition,
  makeContinueAsNewFunc,
  defineSignal,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Entry, LandingRequest } from '../domain/landing/entry.js';
import { attempt, awaitResolver } from './landing/attempt.js';
import { Queue } from './landing/queue.js';
import { ENQUEUE_SIGNAL, WITHDRAW_SIGNAL } from './signals.js';

export interface LandingInput {
  /** The branch that this queue is for. */
  onto: string;
  /** From the execution before. */
  entries?: Entry[];
}

const IDLE = '7 days';
/** Enough for about twenty landings. Only a history that has ended can be removed from the disk. */
const HISTORY_EVENTS = 500;

/**
 * The queue of one branch of one repository. It takes one run's branch at a time: rebase, check,
 * fast-forward. Other branches go ahead while one needs an agent. One that needs a person leaves.
 */
export async function landing({ onto, entries = [] }: LandingInput): Promise<void> {
  const queue = new Queue(onto, entries);
  setHandler(defineSignal<[LandingRequest?]>(ENQUEUE_SIGNAL), (request) => queue.add(request), {
    description: 'For `quintet land` and `quintet sync` only',
  });
  setHandler(defineSignal<[string]>(WITHDRAW_SIGNAL), (first) => queue.withdraw(first), {
    description: 'Take a branch out of the queue: the id of its first run, in quotes',
  });
  for (const entry of queue.resolving) void awaitResolver(queue, entry);

  for (;;) {
    const entry = queue.next;
    if (!entry) {
      const isWanted = await condition(() => queue.next !== undefined, IDLE);
      if (isWanted || queue.next || queue.resolving.length > 0) continue;
      return;
    }
    const limit = entry.asked?.spec.limits.historyEvents ?? HISTORY_EVENTS;
    await attempt(queue, entry);
    const { continueAsNewSuggested, historyLength, typedSearchAttributes } = workflowInfo();
    if (continueAsNewSuggested || historyLength > limit) {
      const options = { memo: queue.memo, typedSearchAttributes };
      return makeContinueAsNewFunc<typeof landing>(options)({ onto, entries: queue.entries });
    }
  }
}
