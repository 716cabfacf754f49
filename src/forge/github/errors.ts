// Octokit's errors as ForgeErrors.
import { NetworkSettingError } from '../../domain/network.js';
import { oneLine } from '../../domain/text.js';
import { ForgeError } from '../errors.js';
import { isOutage, rateLimited, refused, unavailable, unusable } from '../failures.js';
import { TOKEN_HINT } from './token.js';

export interface OctokitError extends Error {
  status?: number;
  request?: { url?: string; method?: string };
  response?: { headers?: Record<string, string | number | undefined> };
}

const REASONS: Record<number, ForgeError['reason']> = {
  404: 'missing',
  410: 'missing',
  422: 'invalid',
};

export function forgeErrorOf(error: OctokitError, host: string, token?: string): ForgeError {
  const server = { name: 'GitHub', address: host, hasToken: Boolean(token), tokenHint: TOKEN_HINT };
  if (error.cause instanceof NetworkSettingError) return unusable(server, error.cause.message);

  const { status = 500, response } = error;
  const said = oneLine(error.message.replace(/ - https:\S+$/, ''), 500);
  const headers = response?.headers ?? {};
  const spent = headers['x-ratelimit-remaining'] === '0';
  if (status === 429 || /rate limit/i.test(said) || (status === 403 && spent)) {
    const resetAt = spent
      ? Number(headers['x-ratelimit-reset']) * 1000
      : Date.now() + Number(headers['retry-after']) * 1000;
    return rateLimited(server, resetAt, token ? '' : TOKEN_HINT);
  }
  if (isOutage(status)) return unavailable(server, said || String(status));

  const { method, url = '' } = error.request ?? {};
  const call = `${method} ${url.replace(/^.*?\/repos\/|\?.*/g, '')}`;
  return refused(server, { call, status, said }, REASONS[status]);
}

/** GraphQL answers a refusal with 200 and a list of errors. */
export const refusedTo =
  (what: string) =>
  (error: unknown): never => {
    if (!(error instanceof Error) || error.name !== 'GraphqlResponseError') throw error;
    const message = `GitHub would not ${what}. ${oneLine(error.message, 500)}`;
    throw new ForgeError({ message, lasting: true });
  };
