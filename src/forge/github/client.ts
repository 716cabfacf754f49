// Octokit, with its token, its time limits and its retries.
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { retry } from '@octokit/plugin-retry';
import { throttling, type ThrottlingOptions } from '@octokit/plugin-throttling';
import { isLoopback, NetworkSettingError } from '../../domain/network.js';
import type { Allowance } from '../../domain/pulls/facts.js';
import { timeLimit } from '../../domain/time-limit.js';
import type { Fetch } from '../../network/fetch.js';
import { conditional } from './conditional.js';
import { forgeErrorOf, type OctokitError } from './errors.js';

const REQUEST_TIMEOUT_MS = 20_000;
/** A longer wait for a rate limit is left to the caller: a workflow's timer, or the person. */
const LONGEST_WAIT_S = 20;
const RETRIES = 2;

const Client = Octokit.plugin(paginateRest, throttling, retry);
export type Client = InstanceType<typeof Client>;

export interface Connection {
  baseUrl: string;
  host: string;
  token: string | undefined;
  fetch: Fetch;
  signal?: AbortSignal;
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

export interface Clients {
  api: Client;
  /** Its calls are neither queued nor retried. */
  direct: Octokit;
  allowance: () => Allowance | undefined;
}

export function createClients(connection: Connection): Clients {
  const { baseUrl, host, token, signal } = connection;
  const { fetch, allowance } = conditional(connection.fetch, token);
  const limit = () => timeLimit(REQUEST_TIMEOUT_MS, signal);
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
    retry: { retries: RETRIES, doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451] },
  });
  const direct = new Octokit(options);
  for (const client of [api, direct]) {
    client.hook.before('request', (request) => {
      // A write that got no answer may have been made. Its caller looks before it tries again.
      const reads = request.method === 'GET' || request.url.endsWith('/graphql');
      const send: Fetch = (url, init) =>
        fetch(url, { ...init, signal: limit() }).catch((error: unknown) => {
          if (error instanceof NetworkSettingError) request.request.retries = 0;
          throw error;
        });
      request.request = { ...request.request, fetch: send, ...(!reads && { retries: 0 }) };
    });
    client.hook.error('request', (error: OctokitError) => {
      signal?.throwIfAborted();
      throw forgeErrorOf(error, host, token);
    });
  }
  return { api, direct, allowance };
}
