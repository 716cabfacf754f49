// The page's requests to the board's server.
import type { Refusal } from '../../protocol.js';

export class RequestError extends Error {
  constructor(
    readonly kind: 'locked' | 'gone' | 'stopped' | 'refused',
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

export const asRequestError = (error: unknown) =>
  error instanceof RequestError
    ? error
    : new RequestError('gone', 'The board does not answer. Start it again with `quintet board`.');

/** Resolves to a response that is good, or unchanged since `tag`. */
export async function request(
  path: string,
  { token = localStorage.getItem('token'), tag, ...init }: RequestInit & Credentials = {},
): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, ...(tag && { 'if-none-match': tag }) };
  const response = await fetch(`/api${path}`, { ...init, headers });
  if (response.ok || response.status === 304) return response;
  const { error, stopped, field } = (await response.json()) as Refusal;
  throw new RequestError(
    response.status === 401 ? 'locked' : stopped ? 'stopped' : 'refused',
    error,
    field,
  );
}

interface Credentials {
  token?: string | null;
  tag?: string | null;
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  const response = await request(path, { method: 'POST', body: JSON.stringify(body) });
  return (await response.json()) as T;
}

export const runPath = (id: string) => `/runs/${encodeURIComponent(id)}`;

/** Moves the token out of the address, to storage that no other port can read. */
export async function takeToken(): Promise<void> {
  const query = new URLSearchParams(location.search);
  const given = query.get('token') ?? query.get('ticket');
  if (!given) return;
  history.replaceState(null, '', `/${location.hash}`);
  try {
    const response = await request('/token', { method: 'POST', token: given });
    localStorage.setItem('token', ((await response.json()) as { token: string }).token);
  } catch {
    // A stale link leaves a kept token alone. With none, the first request shows the lock.
  }
}
