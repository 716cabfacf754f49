// The view is named in the address's fragment: #/inbox/RUN/GATE, #/runs?q=WORDS, #/runs/RUN/TAB.
import { useState } from 'preact/hooks';
import { useEvent } from './hooks.js';

type Query = Record<string, string | number | boolean | undefined>;

export const hrefOf = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join('/')}`;

/** With its `?`. What is empty, false or undefined is left out. */
export function queryOf(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const text = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return text && `?${text}`;
}

export function go(...parts: string[]): void {
  location.hash = hrefOf(...parts);
}

const pathNow = () => location.hash.replace(/\?.*/, '');

/** Changes how the view is set, and adds no step for Back. */
export function setQuery(query: Query): void {
  history.replaceState(history.state, '', (pathNow() || '#/') + queryOf(query));
  dispatchEvent(new Event('querychange'));
}

export function currentRoute(): { parts: string[]; query: URLSearchParams } {
  const query = new URLSearchParams(location.hash.slice(pathNow().length));
  try {
    return { parts: pathNow().split('/').slice(1).filter(Boolean).map(decodeURIComponent), query };
  } catch {
    return { parts: [], query };
  }
}

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useEvent(window, 'hashchange', () => setRoute(currentRoute()));
  useEvent(window, 'querychange', () => setRoute(currentRoute()));
  return route;
}
