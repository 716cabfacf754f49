// Holds the messages for a running turn until its agent can take them.
import type { Steer } from '../agent.js';

export interface QueuedMessage {
  text: string;
  /** Tells the sender whether the model got it. Only the first call counts. */
  settle: (delivered: boolean) => void;
}

export class MessageQueue {
  private readonly all: QueuedMessage[] = [];
  private readonly waiting: QueuedMessage[] = [];
  private closed = false;

  constructor(private readonly onArrival?: () => void) {}

  readonly steer: Steer = (text) =>
    new Promise((settle) => {
      if (this.closed) return settle(false);
      const queued = { text, settle };
      this.all.push(queued);
      this.waiting.push(queued);
      this.onArrival?.();
    });

  /** The oldest messages that fit in `maxChars` characters. None overtakes one that does not fit. */
  take(maxChars = Infinity): QueuedMessage[] {
    let left = maxChars;
    const first = this.waiting.findIndex(({ text }) => (left -= text.length + '\n\n'.length) < 0);
    return this.waiting.splice(0, first === -1 ? Infinity : first);
  }

  /** Ends the turn: every message not known to be delivered goes back to its sender. */
  close(): void {
    this.closed = true;
    this.waiting.length = 0;
    for (const queued of this.all) queued.settle(false);
  }
}
