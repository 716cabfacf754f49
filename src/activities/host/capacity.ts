// How much a host does at once. A run that waits for a person has no activity, and so holds nothing.
import PQueue from 'p-queue';
import { placeIn, SharedLock } from './locks.js';

export interface HostLimits {
  /** Runs at work; a sub-issue counts as one. Past this, the host takes no new run. */
  runs: number;
  /** Agents at work. */
  turns: number;
  /** Checks, set-ups and hooks. */
  checks: number;
}

/** Whether a command may run beside other checks, set-ups and hooks, which may want the same port. */
export type Sharing = 'shared' | 'alone' | 'alone if soon';

const SOON_MS = 60_000;

/** A run between two activities, or just claimed, still counts. */
const LINGER_MS = 1500;

export class Capacity {
  private readonly queues: Record<'turns' | 'checks', PQueue>;
  private readonly commands = new SharedLock();
  private readonly atWork = new Map<string, number>();
  /** Called when a run stops being at work. */
  onRoom = () => {};

  constructor(private readonly limits: HostLimits) {
    this.queues = {
      turns: new PQueue({ concurrency: limits.turns }),
      checks: new PQueue({ concurrency: limits.checks }),
    };
  }

  get hasRoom(): boolean {
    return this.atWork.size < this.limits.runs;
  }

  /** Whether the run, or one of its sub-issues, is at work. */
  isAtWork(runId: string): boolean {
    return [...this.atWork.keys()].some((id) => id === runId || id.startsWith(`${runId}.`));
  }

  /** Counts a run as at work, until the returned function is called. */
  enter(runId: string): () => void {
    this.atWork.set(runId, (this.atWork.get(runId) ?? 0) + 1);
    const leave = () => {
      const left = (this.atWork.get(runId) ?? 1) - 1;
      if (left > 0) return void this.atWork.set(runId, left);
      this.atWork.delete(runId);
      this.onRoom();
    };
    return () => void setTimeout(leave, LINGER_MS).unref();
  }

  /** Waits for a place, and returns the function that gives it back. */
  async take(
    kind: 'turns' | 'checks',
    signal: AbortSignal,
    sharing: Sharing = 'shared',
  ): Promise<() => void> {
    if (kind === 'turns') return placeIn(this.queues.turns, signal);
    const unlock = await this.lockCommands(sharing, signal);
    const free = await placeIn(this.queues.checks, signal).catch((error: unknown) => {
      unlock();
      throw error;
    });
    return () => {
      free();
      unlock();
    };
  }

  private lockCommands(sharing: Sharing, signal: AbortSignal): Promise<() => void> {
    if (sharing !== 'alone if soon') return this.commands.take(sharing, signal);
    const gaveUp = new AbortController();
    const timer = setTimeout(() => gaveUp.abort(), SOON_MS);
    return this.commands
      .take('alone', AbortSignal.any([signal, gaveUp.signal]))
      .catch(() => this.commands.take('shared', signal))
      .finally(() => clearTimeout(timer));
  }
}
