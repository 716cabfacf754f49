import { messageOf, QuintetError } from '../domain/errors.js';
import type { Trouble } from '../domain/forge/forge.js';
import { oneLine } from '../domain/text.js';

/** A failed call, which says whether waiting will help. */
export class ForgeError extends QuintetError {
  override name = 'ForgeError';
  constructor(
    readonly trouble: Trouble,
    /**
     * `missing`: deleted, private or never there. `invalid`: against a rule or a limit.
     * `forbidden`: not for this token's user. `busy`: nothing was done, and a moment may change that.
     */
    readonly reason?: 'missing' | 'invalid' | 'forbidden' | 'busy',
  ) {
    super(
      trouble.message,
      trouble.lasting ? 'Mend that, and try again.' : 'Try again later, or check the network.',
    );
  }
}

/** Whether the forge has said no, so that waiting will not help. */
export const isRefusal = (error: unknown): error is ForgeError =>
  error instanceof ForgeError && error.trouble.lasting;

async function unless<T>(call: Promise<T>, ...reasons: ForgeError['reason'][]) {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ForgeError && reasons.includes(error.reason)) return undefined;
    throw error;
  }
}

export const unlessMissing = <T>(call: Promise<T>) => unless(call, 'missing');
export const unlessDenied = <T>(call: Promise<T>) => unless(call, 'missing', 'forbidden');

/** Any error but a ForgeError is taken to be permanent. */
export function troubleOf(error: unknown): Trouble {
  return error instanceof ForgeError
    ? error.trouble
    : { message: oneLine(messageOf(error), 1000), lasting: true };
}
