import { messageOf, QuintetError } from '../domain/errors.js';
import type { Trouble } from '../domain/forge/forge.js';
import { oneLine } from '../domain/text.js';

/** A failed call, which says whether waiting will help. */
export class ForgeError extends QuintetError {
  override name = 'ForgeError';
  constructor(
    readonly trouble: Trouble,
    /** `missing`: deleted, private or never there. `invalid`: against a rule or a limit. */
    readonly reason?: 'missing' | 'invalid',
  ) {
    super(trouble.message);
  }
}

export async function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ForgeError && error.reason === 'missing') return;
    throw error;
  }
}

/** Any error but a ForgeError is taken to be permanent. */
export function troubleOf(error: unknown): Trouble {
  return error instanceof ForgeError
    ? error.trouble
    : { message: oneLine(messageOf(error), 1000), lasting: true };
}
