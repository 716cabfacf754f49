// Holds the messages for a running turn until its agent can take them.
import type { Steer } from './agent.js';

export interface Letter {
  text: string;
  /** Tells the sender whether the model got it. Only the first call counts. */
  settle: (delivered: boolean) => void;
}

export class Mailbox {
  private readonly all: Letter[] = [];
  private readonly waiting: Letter[] = [];
  private closed = false;

  constructor(private readonly onArrival?: () => void) {}

  readonly steer: Steer = (text) =>
    new Promise((settle) => {
      if (this.closed) return settle(false);
      const letter = { text, settle };
      this.all.push(letter);
      this.waiting.push(letter);
      this.onArrival?.();
    });

  /** The oldest letters that fit in `room` characters. None overtakes one that does not fit. */
  take(room = Infinity): Letter[] {
    let left = room;
    const first = this.waiting.findIndex(({ text }) => (left -= text.length + '\n\n'.length) < 0);
    return this.waiting.splice(0, first === -1 ? Infinity : first);
  }

  /** Ends the turn: every letter not known to be delivered goes back to its sender. */
  close(): void {
    this.closed = true;
    this.waiting.length = 0;
    for (const letter of this.all) letter.settle(false);
  }
}
