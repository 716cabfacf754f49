import { rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Git holds the lock of a ref for milliseconds, and itself waits only 100 ms for another's. */
const STALE_MS = 2000;
const POLL_MS = 50;

function identityOf(lock: string): string | undefined {
  const stat = statSync(lock, { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.mtimeMs}`;
}

/** Waits for a ref's lock to go, and removes one that stays: the git that took it was killed. */
export async function waitOrRemoveLock(lock: string): Promise<void> {
  const found = identityOf(lock);
  if (!found) return;
  for (let waited = 0; waited < STALE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    if (identityOf(lock) !== found) return;
  }
  rmSync(lock, { force: true });
}
