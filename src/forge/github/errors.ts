// Errors that say whether waiting will help.
import { messageOf, QuintetError } from '../../domain/errors.js';
import type { Trouble } from '../../domain/forge/forge.js';
import { NetworkSettingError } from '../../domain/network.js';
import { oneLine } from '../../domain/text.js';
import { TOKEN_MEND } from './token.js';

export class GitHubError extends QuintetError {
  override name = 'GitHubError';
  constructor(
    readonly trouble: Trouble,
    readonly status?: number,
  ) {
    super(trouble.message);
  }
}

/** An error of Octokit's. */
export interface Refusal extends Error {
  status?: number;
  request?: { url?: string; method?: string };
  response?: { headers?: Record<string, string | number | undefined> };
}

export function troubleWith(error: Refusal, host: string, token?: string): Trouble {
  if (error.cause instanceof NetworkSettingError) {
    return { message: `GitHub (${host}) cannot be used. ${error.cause.message}`, lasting: true };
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
    const message = `GitHub's rate limit is spent until ${retryAt}.${token ? '' : ` ${TOKEN_MEND}`}`;
    return { message, lasting: false, retryAt };
  }
  if (status >= 500 || status === 408) {
    return { message: `GitHub (${host}) is unavailable: ${said || status}.`, lasting: false };
  }
  const { method, url = '' } = error.request ?? {};
  const mend =
    status === 401 || (!token && [403, 404].includes(status))
      ? ` ${TOKEN_MEND}`
      : [403, 404].includes(status)
        ? ' Check that it exists, and that the token has the right to it.'
        : '';
  const path = url.replace(/^.*?\/repos\/|\?.*/g, '');
  return {
    message: `GitHub refused ${method} ${path} (${status}): ${said}.${mend}`,
    lasting: true,
  };
}

/** For what an older GitHub Enterprise lacks, or what someone has deleted. */
export async function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof GitHubError && (error.status === 404 || error.status === 410)) return;
    throw error;
  }
}

/** Any other error will not pass by itself. */
export function troubleOf(error: unknown): Trouble {
  return error instanceof GitHubError
    ? error.trouble
    : { message: oneLine(messageOf(error), 1000), lasting: true };
}
