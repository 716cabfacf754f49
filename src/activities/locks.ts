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
