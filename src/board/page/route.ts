// The view is named in the address's fragment: #/inbox/RUN/GATE, #/runs, #/runs/RUN/TAB.
import { useState } from 'preact/hooks';
import { useEvent } from './hooks.js';

export const hrefOf = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join('/')}`;

export function go(...parts: string[]): void {
  location.hash = hrefOf(...parts);
}

function current(): string[] {
  try {
    return location.hash.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}

export function useRoute(): string[] {
  const [route, setRoute] = useState(current);
  useEvent(window, 'hashchange', () => setRoute(current()));
  return route;
}
