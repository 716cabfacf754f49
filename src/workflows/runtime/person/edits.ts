// Keeps track of when a person may have edited the work checkout, so that no step undoes or misses it.
import type { RunState } from '../../../domain/run/state.js';
import { isCurrent } from '../../format-1.js';

type Editable = NonNullable<RunState['editable']>;

export class Edits {
  /** The turn of a role that only reads: its agent is at work, or it is held up at a gate. */
  reader: 'working' | 'held' | null = null;

  constructor(
    /** A person has stepped in since the run last looked for edits and messages. */
    public expected: boolean,
    public editable: Editable | undefined,
    private readonly tellTurn: (editable: Editable) => void,
    private readonly turn: () => number,
  ) {}

  expect(): void {
    if (isCurrent()) this.expected = true;
  }

  /** Whatever changes from `since` on may be a person's, so a reader's turn must not put it back. */
  allow(since = Date.now()): void {
    if (!this.reader || this.editable?.turn === this.turn() || !isCurrent()) return;
    this.editable = { turn: this.turn(), since };
    this.tellTurn(this.editable);
  }

  /** Runs one attempt at a reader's turn. */
  whileReading<T>(attempt: () => Promise<T>): Promise<T> {
    this.reader = 'working';
    const outcome = attempt();
    outcome.then(
      () => (this.reader = null),
      () => (this.reader = 'held'),
    );
    return outcome;
  }
}
