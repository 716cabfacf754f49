import pRetry from 'p-retry';
import pWaitFor from 'p-wait-for';
import { hasEnded } from '../../dist/domain/run/status.js';

const POLL_MS = 300;

/** A fault can hit any command, and a person would give it again. */
export const insisting = (command) => pRetry(command, { retries: 120, factor: 1, minTimeout: 500 });

/** Returns the first result of `look` that is true. */
export async function until(what, look, signal) {
  let found;
  await pWaitFor(async () => signal.aborted || Boolean((found = await look())), {
    interval: POLL_MS,
  });
  if (!found) throw new Error(`Gave up waiting until ${what}.`);
  return found;
}

/** A run's status, once it has ended or waits for a person. */
export function settled({ setting, signal }, id) {
  async function look() {
    const status = await setting.client.status(id).catch(() => undefined);
    return status && ((hasEnded(status) && status.endedAt) || status.gates.length > 0) && status;
  }
  return until(`${id} has ended or waits`, look, signal);
}

/** Throws unless the run gets to its end with no help. */
export async function done(trial, id) {
  const status = await settled(trial, id);
  if (status.state === 'done') return status;
  throw new Error(`${id} is ${status.state}: ${status.gates[0]?.text ?? status.error}`);
}
