// What a run has under way, and whether it may start more.
import { condition, sleep } from '@temporalio/workflow';

export class Pace {
  /** Set once the process is over, after which no signal is taken. */
  closing = false;
  /** A person has paused the run in order to edit its checkout. */
  takenOver = false;
  /** When a run that waits for a usage limit or a retry goes on by itself. */
  waitingUntil: string | null = null;
  private readonly inFlight = { foreground: 0, background: 0 };

  constructor(
    public paused: boolean,
    private readonly changed: () => void,
  ) {}

  get busy(): boolean {
    return this.inFlight.foreground > 0;
  }

  get idle(): boolean {
    return this.inFlight.foreground + this.inFlight.background === 0;
  }

  async unpaused(): Promise<void> {
    if (!this.paused) return;
    this.changed();
    await condition(() => !this.paused);
  }

  async track<T>(kind: 'foreground' | 'background', activity: () => Promise<T>): Promise<T> {
    this.inFlight[kind] += 1;
    this.changed();
    try {
      return await activity();
    } finally {
      this.inFlight[kind] -= 1;
    }
  }

  async wait(ms: number, summary: string): Promise<void> {
    this.waitingUntil = new Date(Date.now() + ms).toISOString();
    this.changed();
    try {
      await sleep(ms, { summary });
    } finally {
      this.waitingUntil = null;
    }
  }
}
