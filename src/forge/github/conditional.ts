// Conditional reads. GitHub does not count an answer of 304 against the hourly limit.
import { hash } from 'node:crypto';
import type { Allowance } from '../../domain/pulls/facts.js';
import type { Fetch } from '../../network/fetch.js';

interface Kept {
  etag: string;
  body: string;
  headers: [string, string][];
}

const FULL_PAGE = 100;
const KEPT_CHARS = 32_000_000;

/** For the whole process, because each activity connects anew. */
const answers = new Map<string, Kept>();
let keptChars = 0;

const sizeOf = (kept?: Kept) => (kept ? kept.body.length + 2000 : 0);

function forget(key: string): void {
  keptChars -= sizeOf(answers.get(key));
  answers.delete(key);
}

/** Those that were used longest ago make room. */
function keep(key: string, kept: Kept): void {
  forget(key);
  answers.set(key, kept);
  keptChars += sizeOf(kept);
  for (const oldest of answers.keys()) {
    if (keptChars <= KEPT_CHARS) break;
    forget(oldest);
  }
}

/** An ETag covers one page's items. If that page was full, another may have begun since. */
function mayHaveGrown({ body, headers }: Kept): boolean {
  const link = new Headers(headers).get('link') ?? '';
  if (!body.startsWith('[') || link.includes('rel="next"')) return false;
  return (JSON.parse(body) as unknown[]).length >= FULL_PAGE;
}

function allowanceIn(headers: Headers): Allowance | undefined {
  const [limit, remaining, reset] = ['limit', 'remaining', 'reset'].map((name) =>
    Number(headers.get(`x-ratelimit-${name}`) ?? NaN),
  );
  const isRest = (headers.get('x-ratelimit-resource') ?? 'core') === 'core';
  if (!isRest || !limit || !reset || remaining === undefined || Number.isNaN(remaining)) return;
  return { limit, remaining, resetAt: reset * 1000 };
}

/** A `fetch` that asks whether a read's last answer still holds, and gives that answer if it does. */
export function conditional(plain: Fetch, token = '') {
  const owner = hash('sha256', token);
  let allowance: Allowance | undefined;

  const fetch: Fetch = async (url, init) => {
    const key = `${owner} ${url}`;
    const isRead = init?.method === 'GET';
    const kept = isRead ? answers.get(key) : undefined;
    const headers = { ...(init?.headers as object), ...(kept && { 'if-none-match': kept.etag }) };
    const response = await plain(url, { ...init, headers });
    allowance = allowanceIn(response.headers) ?? allowance;
    if (kept && response.status === 304) {
      keep(key, kept);
      return replayed(kept, response.url);
    }

    const etag = response.headers.get('etag');
    const isJson = response.headers.get('content-type')?.includes('json');
    if (!isRead || response.status !== 200 || !etag || !isJson) return response;
    const fresh = { etag, body: await response.text(), headers: [...response.headers] };
    if (mayHaveGrown(fresh)) forget(key);
    else keep(key, fresh);
    return replayed(fresh, response.url);
  };
  return { fetch, allowance: () => allowance };
}

/** Octokit's paging reads a response's URL, which the constructor cannot set. */
function replayed({ body, headers }: Kept, url: string): Response {
  return Object.defineProperty(new Response(body, { headers }), 'url', { value: url });
}
