// The failures that every forge has, in the same words for each.
import { ForgeError } from './errors.js';

const UNKNOWN_RESET_MS = 60_000;

/** The server that was called. `tokenHint` says how to give it a token. */
export interface Server {
  name: string;
  address: string;
  hasToken: boolean;
  tokenHint: string;
}

export const isOutage = (status: number) => status >= 500 || status === 408;

export const unavailable = ({ name, address }: Server, why: string) =>
  new ForgeError({ message: `${name} (${address}) is unavailable: ${why}.`, lasting: false });

/** For a proxy or a certificate that a person must set up. */
export const unusable = ({ name, address }: Server, why: string) =>
  new ForgeError({ message: `${name} (${address}) cannot be used. ${why}`, lasting: true });

/** `resetAt` is in milliseconds since 1970, or NaN when the server did not say. */
export function rateLimited({ name }: Server, resetAt: number, hint = ''): ForgeError {
  const retryAt = new Date(resetAt || Date.now() + UNKNOWN_RESET_MS).toISOString();
  const message = `${name}'s rate limit is spent until ${retryAt}. ${hint}`.trimEnd();
  return new ForgeError({ message, lasting: false, retryAt });
}

function hintFor({ hasToken, tokenHint }: Server, status: number): string {
  const isDenial = status === 403 || status === 404;
  if (status === 401 || (isDenial && !hasToken)) return tokenHint;
  return isDenial ? 'Check that it exists, and that the token has the right to it.' : '';
}

export function refused(
  server: Server,
  { call, status, said }: { call: string; status: number; said: string },
  reason: ForgeError['reason'],
): ForgeError {
  const message = `${server.name} refused ${call} (${status}): ${said}. ${hintFor(server, status)}`;
  return new ForgeError({ message: message.trimEnd(), lasting: true }, reason);
}
