// Octokit's errors as ForgeErrors.
import { NetworkSettingError } from '../../domain/network.js';
import { oneLine } from '../../domain/text.js';
import { ForgeError } from '../errors.js';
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
  if (error.cause instanceof NetworkSettingError) {
    const message = `GitHub (${host}) cannot be used. ${error.cause.message}`;
    return new ForgeError({ message, lasting: true });
  }
  const { status = 500, response } = error;
  const said = oneLine(error.message.replace(/ - https:\S+$/, ''), 500);
  const headers = response?.headers ?? {};
  const spent = headers['x-ratelimit-remaining'] === '0';
  if (status === 429 || /rate limit/i.test(said) || (status === 403 && spent)) {
    const at = spent
      ? Number(headers['x-ratelimit-reset']) * 1000
      : Date.now() + Number(headers['retry-after']) * 1000;
    const retryAt = new Date(at || Date.now() + 60_000).toISOString();
    const message = `GitHub's rate limit is spent until ${retryAt}.${token ? '' : ` ${TOKEN_HINT}`}`;
    return new ForgeError({ message, lasting: false, retryAt });
  }
  if (status >= 500 || status === 408) {
    const message = `GitHub (${host}) is unavailable: ${said || status}.`;
    return new ForgeError({ message, lasting: false });
  }
  const { method, url = '' } = error.request ?? {};
  const hint =
    status === 401 || (!token && [403, 404].includes(status))
      ? ` ${TOKEN_HINT}`
      : [403, 404].includes(status)
        ? ' Check that it exists, and that the token has the right to it.'
        : '';
  const path = url.replace(/^.*?\/repos\/|\?.*/g, '');
  const message = `GitHub refused ${method} ${path} (${status}): ${said}.${hint}`;
  return new ForgeError({ message, lasting: true }, REASONS[status]);
}

/** GraphQL answers a refusal with 200 and a list of errors. */
export const refusedTo =
  (what: string) =>
  (error: unknown): never => {
    if (!(error instanceof Error) || error.name !== 'GraphqlResponseError') throw error;
    const message = `GitHub would not ${what}. ${oneLine(error.message, 500)}`;
    throw new ForgeError({ message, lasting: true });
  };
