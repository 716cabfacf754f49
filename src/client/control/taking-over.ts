// Lends a run's work checkout, and its implementer's conversation, to the person.
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { QuintetError } from '../../domain/errors.js';
import { hasEnded, isHeld, type RunStatus } from '../../domain/run/status.js';
import { whyNoTakeover } from '../../domain/run/turns/takeover.js';
import { isHeld as isLocked, withLock } from '../../local/process/lock.js';
import { type Takeover, takeoverIn } from '../../request/takeover.js';
import { hostNameOf } from '../../store/host-name.js';
import { loadEnvironment } from '../../store/run-environment.js';
import type { Backend } from '../backend.js';
import { statusOfTree } from '../reading/status.js';
import { requirePerson, send } from './deciding.js';
import { savedRun } from './starting.js';
import { pause, type Pausing, staysPaused, takeoverLock } from './pausing.js';

/** Resolves true when the person has finished, and false when they were cut off. */
export type Work = (takeover: Takeover) => Promise<boolean>;

export type TakingOver = Omit<Pausing, 'wait'>;

function requireTakeable(backend: Backend, status: RunStatus): void {
  const { id, host } = status;
  const why = whyNoTakeover(status);
  if (why) throw new QuintetError(...why);
  if (host && host !== hostNameOf(backend.options.home)) {
    throw new QuintetError(
      `The checkout of ${id} is on the host ${host}.`,
      `Take it over there, with that worker's QUINTET_HOME, or from here: quintet tell ${id} "TEXT"`,
    );
  }
}

async function takeoverOf(backend: Backend, { id, worktree }: RunStatus): Promise<Takeover> {
  if (!worktree || !existsSync(worktree)) {
    throw new QuintetError(`${id} has no work checkout now.`, `See: quintet status ${id}`);
  }
  const { home, env } = backend.options;
  const environments = { ofPerson: runEnvironment(env), ofRun: loadEnvironment(home, id) };
  return takeoverIn(realpathSync(worktree), await savedRun(backend, id), environments);
}

/**
 * Leaves the run as it found it, paused or not. If the person was cut off, their edits may be half
 * made, so it stays paused.
 */
export async function takeOver(
  backend: Backend,
  id: string,
  work: Work,
  options: TakingOver,
): Promise<RunStatus> {
  requirePerson(backend);
  const found = await statusOfTree(backend, id);
  requireTakeable(backend, found);
  const lock = takeoverLock(backend, found.id);
  if (isLocked(lock)) {
    throw new QuintetError(`${id} is taken over in another terminal.`, 'Go on there.');
  }

  async function handBack(): Promise<RunStatus> {
    const now = await statusOfTree(backend, found.id);
    const isWanted = isHeld(found) || existsSync(staysPaused(backend, found.id));
    return isWanted || !isHeld(now) || hasEnded(now) ? now : send(backend, now.id, 'resume', {});
  }

  async function hold(): Promise<Takeover> {
    const paused = await pause(backend, found.id, { ...options, wait: true }, { takeover: true });
    if (paused.decision === 'queued') {
      // The pause is queued, so its undoing must be too.
      if (!isHeld(found)) await send(backend, found.id, 'resume', {});
      throw new QuintetError(
        'Taking over needs a worker, and none answered.',
        'Start one, and try again.',
      );
    }
    requireTakeable(backend, paused);
    return takeoverOf(backend, paused);
  }

  rmSync(staysPaused(backend, found.id), { force: true });
  return withLock(lock, async () => {
    const takeover = await hold().catch(async (error: unknown) => {
      await handBack();
      throw error;
    });
    return (await work(takeover)) ? handBack() : statusOfTree(backend, found.id);
  });
}
