// Keeps a view up to date by asking again. An unchanged answer is a 304, and draws nothing.
import { useLayoutEffect, useState } from 'preact/hooks';
import { asRequestError, request, type RequestError } from './request.js';

/** `data` outlives a `failure`, so that the page stays readable. */
export interface Live<T> {
  data?: T;
  failure?: RequestError;
}

const HIDDEN_MS = 10_000;
const RETRY_MS = 10_000;
/** A slow answer is asked for less often, so that no view keeps the server busy. */
const REST_FACTOR = 4;

export const refresh = () => dispatchEvent(new Event('refresh'));

document.addEventListener('visibilitychange', () => document.hidden || refresh());

/** With no `path`, it asks for nothing. */
export function useLive<T>(path: string | null, everyMs = 1000): Live<T> {
  const [live, setLive] = useState<Live<T> & { path: typeof path }>({ path });

  // Not `useEffect`, which would hold the first request back until after a paint.
  useLayoutEffect(() => {
    if (path === null) return undefined;
    const address = path;
    let latest: { tag: string | null; data: T } | undefined;
    let [timer, failing, asking] = [0, false, new AbortController()];

    function stop() {
      clearTimeout(timer);
      asking.abort();
    }

    async function ask() {
      stop();
      const { signal } = (asking = new AbortController());
      const began = performance.now();
      try {
        const response = await request(address, { signal, tag: latest?.tag });
        if (failing || (response.ok && latest)) dispatchEvent(new Event('news'));
        if (response.ok) {
          latest = { tag: response.headers.get('etag'), data: (await response.json()) as T };
        }
        if (response.ok || failing) setLive({ path, data: latest?.data });
        failing = false;
        dispatchEvent(new Event('reachable'));
      } catch (error) {
        if (signal.aborted) return;
        failing = true;
        setLive((last) => ({
          ...(last.path === path && last),
          path,
          failure: asRequestError(error),
        }));
      }
      const pace = failing ? Math.min(everyMs, RETRY_MS) : everyMs;
      const rest = Math.max(pace, REST_FACTOR * (performance.now() - began));
      const wait = document.hidden ? Math.max(rest, HIDDEN_MS) : rest;
      if (!signal.aborted) timer = window.setTimeout(again, wait);
    }

    const again = () => void ask();
    again();
    addEventListener('refresh', again);
    return () => {
      removeEventListener('refresh', again);
      stop();
    };
  }, [path, everyMs]);

  return live.path === path ? live : {};
}
