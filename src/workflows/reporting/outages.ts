// Calls on the forge, through outages, rate limits and refusals. None of them can fail a run.
import { isCancellation, rootCause } from '@temporalio/workflow';
import { HOST_TROUBLE } from '../../domain/run/fleet.js';
import { type Attempted, forgeName, type Trouble } from '../../domain/forge/forge.js';
import { reasonOf } from '../runtime/calls/failures.js';
import type { Core } from '../runtime/core.js';

type Run = Pick<Core, 'spec' | 'journal' | 'pace' | 'perform' | 'gates'>;

const LONGEST_PAUSE_MS = 5 * 60_000;
const PATIENCE_MS = 24 * 3_600_000;

export type Call<T> = () => Promise<Attempted<T>>;

export async function attempt<T>(call: Call<T>): Promise<Attempted<T>> {
  try {
    return await call();
  } catch (error) {
    if (isCancellation(error)) throw error;
    // The checkpoint remote is often on the forge too, and then is down with it.
    const passing = reasonOf(error)?.type === HOST_TROUBLE;
    return { trouble: { message: rootCause(error) ?? 'It failed.', lasting: !passing } };
  }
}

export function pauseAfter(backoffMs: number, { retryAt }: Trouble, failures: number): number {
  const backoff = Math.min(backoffMs * 2 ** failures, LONGEST_PAUSE_MS);
  return Math.max(backoff, Date.parse(retryAt ?? '') - Date.now() || 0);
}

/** Retries through an outage or a rate limit, for up to a day. */
export async function retryOutage<T>(
  run: Run,
  call: Call<T>,
  onDelay?: () => void,
): Promise<Attempted<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let failures = 0; ; failures++) {
    const outcome = await run.perform(() => attempt(call));
    if ('value' in outcome || outcome.trouble.lasting || Date.now() > deadline) return outcome;
    if (failures === 0) {
      run.journal.note('info', `${outcome.trouble.message} The run waits for it.`);
      onDelay?.();
    }
    await run.pace.wait(
      pauseAfter(run.spec().limits.backoffMs, outcome.trouble, failures),
      `Waiting for ${forgeName(run.spec().github?.choice?.type)}`,
    );
  }
}

/** Goes on until `what` is done. Undefined when a person chose to do without. */
export async function retryOrAsk<T>(run: Run, what: string, call: Call<T>): Promise<T | undefined> {
  for (;;) {
    const outcome = await retryOutage(run, call);
    if ('value' in outcome) return outcome.value;
    const text = `Quintet could not ${what}. ${outcome.trouble.message}`;
    if ((await run.gates.ask('github', text)).choice === 'retry') continue;
    run.journal.warn(text);
    return undefined;
  }
}
