// Octokit, with its token, its time limits and its retries.
import type { ThrottlingOptions } from '@octokit/plugin-throttling';
import type { Environment } from '../../domain/environment.js';
import { isLoopback, NetworkSettingError } from '../../domain/network.js';
import { type Fetch, fetchIn } from '../../network/fetch.js';
import { addressIn } from './address.js';
import type * as clients from './octokit.js';
import { tokenFor } from './token.js';
import { GitHubError, type Refusal, troubleWith } from './errors.js';

const REQUEST_TIMEOUT_MS = 20_000;
/** A longer wait for a rate limit is left to the caller: a workflow's timer, or the person. */
const LONGEST_WAIT_S = 20;
const RETRIES = 2;
export const PAGE = { per_page: 100 };

export interface GitHub {
  host: string;
  token: string | undefined;
  api: InstanceType<typeof clients.Client>;
  /** Neither queued nor repeated, for a write that must follow its read at once. */
  direct: clients.Octokit;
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
  const [token, fetch, { Client, Octokit }] = await Promise.all([
    tokenFor(host, env),
    fetchIn(env),
    import('./octokit.js'),
  ]);
  const bounded: Fetch = (url, init) =>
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
    request: { log: { warn: quiet } },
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
      const send: Fetch = (url, init) =>
        bounded(url, init).catch((error: unknown) => {
          if (error instanceof NetworkSettingError) request.request.retries = 0;
          throw error;
        });
      request.request = { ...request.request, fetch: send, ...(!reads && { retries: 0 }) };
    });
    client.hook.error('request', (error: Refusal) => {
      signal?.throwIfAborted();
      throw new GitHubError(troubleWith(error, host, token), error.status);
    });
  }
  return { host, token, api, direct };
}
