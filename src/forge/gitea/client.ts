// Requests to Gitea's API, with its token, its time limit, its retries and its pages.
import pRetry from 'p-retry';
import type { RepoName } from '../../domain/forge/forge.js';
import { timeLimit } from '../../domain/time-limit.js';
import type { Fetch } from '../../network/fetch.js';
import { ForgeError } from '../errors.js';
import { isUnder } from './address.js';
import { notGitea, refusal, unanswered } from './errors.js';

const REQUEST_TIMEOUT_MS = 20_000;
const RETRIES = 2;
const MOST_REDIRECTS = 3;
/** Gitea's default for MAX_RESPONSE_ITEMS. A server with a lower one gives shorter pages. */
const PAGE_SIZE = 50;

export interface Connection {
  address: string;
  token: string | undefined;
  fetch: Fetch;
  signal?: AbortSignal;
}

type Query = Record<string, string | number | undefined>;
export type Client = ReturnType<typeof createClient>;

/** The path of a repository, or of something in it. */
export const at = ({ owner, repo }: RepoName, ...parts: (string | number)[]) =>
  ['repos', owner, repo, ...parts].map((part) => encodeURIComponent(part)).join('/');

export function createClient({ address, token, fetch, signal }: Connection) {
  /** `fetch` would follow a redirect to any host, and turn a write into a read that succeeds. */
  async function respond(url: URL, init: RequestInit, redirects = 0): Promise<Response> {
    const response = await fetch(url.href, { ...init, redirect: 'manual' });
    const location = response.status >= 300 && response.headers.get('location');
    if (!location) return response;
    await response.body?.cancel();
    const next = new URL(location, url);
    // A repository that was renamed.
    if (isUnder(`${address}/api/v1`, next) && redirects < MOST_REDIRECTS) {
      return respond(next, init, redirects + 1);
    }
    throw notGitea(address, `redirects to ${next.origin}${next.pathname}`);
  }

  async function send<T>(
    method: string,
    path: string,
    { query = {}, body }: { query?: Query; body?: object },
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const url = new URL(`${address}/api/v1/${path}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'quintet',
      ...(token && { authorization: `token ${token}` }),
    };
    const limit = timeLimit(REQUEST_TIMEOUT_MS, signal);
    try {
      const init = { method, headers, body: JSON.stringify(body), signal: limit };
      const response = await respond(url, init);
      if (response.ok) return await read(response);
      const call = `${method} ${path.replace(/^repos\//, '')}`;
      throw await refusal(response, { address, token, call });
    } catch (error) {
      signal?.throwIfAborted();
      throw unanswered(address, error);
    }
  }

  async function jsonIn<T>(response: Response): Promise<T> {
    const text = await response.text();
    try {
      return JSON.parse(text || 'null') as T;
    } catch {
      throw notGitea(address, 'answers with something other than JSON');
    }
  }

  /** A wait for a rate limit is left to the caller: a workflow's timer, or the person. */
  const read = <T>(path: string, query: Query, take: (response: Response) => Promise<T>) =>
    pRetry(() => send('GET', path, { query }, take), {
      retries: RETRIES,
      signal,
      shouldRetry: ({ error }) =>
        error instanceof ForgeError && !error.trouble.lasting && !error.trouble.retryAt,
    });

  /**
   * Counts its way through the pages, because some lists have no `Link`, or no total, or no pages
   * at all. `listIn` finds the list in an answer that is an object.
   */
  async function list<Each extends { id: number }, Answer = Each[]>(
    path: string,
    query: Query = {},
    listIn = (answer: Answer) => answer as Each[] | null,
  ): Promise<Each[]> {
    const all = new Map<number, Each>();
    for (let page = 1; ; page++) {
      const { items, total } = await read(
        path,
        { ...query, page, limit: PAGE_SIZE },
        async (r) => ({
          items: listIn(await jsonIn<Answer>(r)) ?? [],
          total: Number(r.headers.get('x-total-count') ?? Infinity),
        }),
      );
      const before = all.size;
      for (const item of items) all.set(item.id, item);
      if (all.size === before || all.size >= total) return [...all.values()];
    }
  }

  return {
    read,
    list,
    get: <T>(path: string, query: Query = {}) => read(path, query, jsonIn<T>),
    /** Sent once: a write that got no answer may have been made. */
    write: <T>(method: 'POST' | 'PATCH' | 'DELETE', path: string, body?: object) =>
      send(method, path, { body }, jsonIn<T>),
  };
}
