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

/** Whether other checks, set-ups and hooks may run beside one, which may want the same port. */
export type Company = 'any' | 'alone' | 'alone if soon';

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
    company: Company = 'any',
  ): Promise<() => void> {
    if (kind === 'turns') return placeIn(this.queues.turns, signal);
    const unlock = await this.lockCommands(company, signal);
    try {
      const free = await placeIn(this.queues.checks, signal);
      return () => {
        free();
        unlock();
      };
    } catch (error) {
      unlock();
      throw error;
    }
  }

  private lockCommands(company: Company, signal: AbortSignal): Promise<() => void> {
    if (company !== 'alone if soon') {
      return this.commands.take(company === 'alone' ? 'alone' : 'shared', signal);
    }
    const impatient = new AbortController();
    const timer = setTimeout(() => impatient.abort(), SOON_MS);
    return this.commands
      .take('alone', AbortSignal.any([signal, impatient.signal]))
      .catch(() => this.commands.take('shared', signal))
      .finally(() => clearTimeout(timer));
  }
}
