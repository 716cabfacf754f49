import PQueue from 'p-queue';

/**
 * Waits for a place in a queue, and returns the function that gives it back.
 * Not with the queue's own `signal`, which would free a place while its work still goes on.
 */
export function placeIn(queue: PQueue, signal?: AbortSignal): Promise<() => void> {
  return new Promise((taken, refused) => {
    const giveUp = () => refused(signal?.reason);
    if (signal?.aborted) giveUp();
    signal?.addEventListener('abort', giveUp);
    void queue.add(async () => {
      signal?.removeEventListener('abort', giveUp);
      if (!signal?.aborted) await new Promise<void>((free) => taken(free));
    });
  });
}

/** Many may hold it together, or one alone. They are served in the order in which they ask. */
export class SharedLock {
  private readonly holders = new Set<Promise<void>>();
  private readonly loneHolders = new Set<Promise<void>>();

  /** Returns the function that gives it back. */
  take(how: 'shared' | 'alone', signal: AbortSignal): Promise<() => void> {
    const ahead = Promise.all(how === 'alone' ? this.holders : this.loneHolders);
    return new Promise((taken, refused) => {
      const held = new Promise<void>((free) => {
        const giveUp = () => {
          free();
          refused(signal.reason);
        };
        if (signal.aborted) return giveUp();
        signal.addEventListener('abort', giveUp);
        void ahead.then(() => {
          signal.removeEventListener('abort', giveUp);
          taken(free);
        });
      });
      for (const set of how === 'alone' ? [this.holders, this.loneHolders] : [this.holders]) {
        set.add(held);
        void held.then(() => set.delete(held));
      }
    });
  }
}

/** A lock for each key, among the activities of one worker. */
export class Locks {
  private readonly queues = new Map<string, PQueue>();

  /** `signal` ends the wait, and not the work. */
  async alone<T>(key: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    let queue = this.queues.get(key);
    if (!queue) {
      queue = new PQueue({ concurrency: 1 }).once('idle', () => this.queues.delete(key));
      this.queues.set(key, queue);
    }
    const free = await placeIn(queue, signal);
    return work().finally(free);
  }
}
