// Keeps track of when a person may have edited the work checkout, so that no step undoes or misses it.
import { patched } from '@temporalio/workflow';
import type { LiveRun } from './live-run.js';

/** False only while replaying what a build did that could lose the edits made in a pause. */
export const keepsEdits = () => patched('edits-kept');

export class Edits {
  /** A person has stepped in since the run last looked for edits and messages. */
  expected = false;
  /** The turn of a role that only reads: its agent is at work, or it is held up at a gate. */
  reader: 'working' | 'held' | null = null;

  constructor(private readonly run: LiveRun) {}

  expect(): void {
    this.expected = true;
  }

  /** Whatever changes from `since` on may be a person's, so a reader's turn must not put it back. */
  allow(since = Date.now()): void {
    const { run } = this;
    const { spec, state } = run;
    if (!this.reader || state.editable?.turn === state.turn || !keepsEdits()) return;
    const editable = (state.editable = { turn: state.turn, since });
    const call = () => run.activities('Allow edits').allowEdits({ spec, ...editable });
    // On a full disk it fails, and the turn's next attempt takes it from the state.
    run.track('background', call).catch(() => {});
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
