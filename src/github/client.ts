// Octokit, with its token, and with errors that say whether waiting will help.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { ThrottlingOptions } from '@octokit/plugin-throttling';
import type { Environment } from '../domain/environment.js';
import { InputError, messageOf, QuintetError } from '../domain/errors.js';
import type { Trouble } from '../domain/github.js';
import { oneLine } from '../domain/text.js';
import { addressIn, isLoopback } from './address.js';
import type * as clients from './octokit.js';

const REQUEST_TIMEOUT_MS = 20_000;
/** A longer wait for a rate limit is left to the caller: a workflow's timer, or the person. */
const LONGEST_WAIT_S = 20;
const RETRIES = 2;
export const PAGE = { per_page: 100 };
export const TOKEN_MEND = 'Set GH_TOKEN, or run `gh auth login`.';

export interface GitHub {
  host: string;
  token: string | undefined;
  api: InstanceType<typeof clients.Client>;
  /** Neither queued nor repeated, for a write that must follow its read at once. */
  direct: clients.Octokit;
}

export class GitHubError extends QuintetError {
  override name = 'GitHubError';
  constructor(
    readonly trouble: Trouble,
    readonly status?: number,
  ) {
    super(trouble.message);
  }
}

async function tokenFor(host: string, env: Environment): Promise<string | undefined> {
  const enterprise =
    host === 'github.com' ? [] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
  const name = [...enterprise, 'GH_TOKEN', 'GITHUB_TOKEN'].find((each) => env[each]?.trim());
  const askGh = () =>
    promisify(execFile)('gh', ['auth', 'token', '--hostname', host], { env, timeout: 10_000 }).then(
      ({ stdout }) => stdout,
      () => undefined,
    );
  const token = (name ? env[name] : await askGh())?.trim();
  // Otherwise `fetch` would refuse the header, and quote it.
  if (token && !/^[!-~]+$/.test(token)) {
    throw new InputError(`${name ?? '`gh auth token`'} does not hold a token. ${TOKEN_MEND}`);
  }
  return token || undefined;
}

interface Refusal extends Error {
  status?: number;
  request?: { url?: string; method?: string };
  response?: { headers?: Record<string, string | number | undefined> };
}

function troubleWith(error: Refusal, { token, host }: Pick<GitHub, 'token' | 'host'>): Trouble {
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

function throttleFor(host: string): ThrottlingOptions {
  const worthWaiting = (seconds: number, _options: unknown, _client: unknown, count: number) =>
    seconds <= LONGEST_WAIT_S && count < RETRIES;
  // The pauses between writes are GitHub's rule. A server on this machine needs none.
  const unpaced = { key: () => ({ schedule: () => Promise.resolve() }) };
  return {
    onRateLimit: worthWaiting,
    onSecondaryRateLimit: worthWaiting,
    ...(isLoopback(host) && ({ write: unpaced, notifications: unpaced } as object)),
  };
}

export async function connect(env: Environment, signal?: AbortSignal): Promise<GitHub> {
  const { api: baseUrl, host } = addressIn(env);
  const [token, { Client, Octokit }] = await Promise.all([
    tokenFor(host, env),
    import('./octokit.js'),
  ]);
  const bounded: typeof fetch = (url, init) =>
    fetch(url, {
      ...init,
      signal: AbortSignal.any([
        AbortSignal.timeout(REQUEST_TIMEOUT_MS),
        ...(signal ? [signal] : []),
      ]),
    });
  const quiet = () => {};
  const options = {
    baseUrl,
    auth: token,
    userAgent: 'quintet',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: bounded, log: { warn: quiet } },
  };
  const api = new Client({
    ...options,
    throttle: throttleFor(host),
    retry: { retries: RETRIES, doNotRetry: [400, 401, 403, 404, 409, 410, 422, 429, 451] },
  });
  const direct = new Octokit(options);
  for (const client of [api, direct]) {
    client.hook.before('request', (request) => {
      // A write that got no answer may have been made. Its caller looks before it tries again.
      const reads = request.method === 'GET' || request.url.endsWith('/graphql');
      if (!reads) request.request = { ...request.request, retries: 0 };
    });
    client.hook.error('request', (error: Refusal) => {
      signal?.throwIfAborted();
      throw new GitHubError(troubleWith(error, { token, host }), error.status);
    });
  }
  return { host, token, api, direct };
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
