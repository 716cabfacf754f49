import { setTimeout as sleep } from 'node:timers/promises';

/** Calls `tick` now and then while `work` lasts. No tick outlasts it. */
export async function whileRepeating<T>(
  everyMs: number,
  tick: () => Promise<void>,
  work: () => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  const waited = () => sleep(everyMs, true, { signal: over.signal }).catch(() => false);
  const ticking = (async () => {
    while (await waited()) await tick();
  })();
  try {
    return await work();
  } finally {
    over.abort();
    await ticking;
  }
}
