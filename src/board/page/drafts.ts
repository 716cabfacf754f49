// What the person has typed and not sent. It outlives its box, a reload and the tab.
import { useState } from 'preact/hooks';
import { parseJson } from '../../domain/json.js';
import { useEvent } from './hooks.js';

const PREFIX = 'draft:';
const drafts = new Map<string, unknown>();

function takeStored(name: string | null): void {
  if (!name?.startsWith(PREFIX)) return;
  const draft = parseJson(localStorage.getItem(name) ?? '');
  if (draft === undefined) drafts.delete(name.slice(PREFIX.length));
  else drafts.set(name.slice(PREFIX.length), draft);
  dispatchEvent(new Event('draft'));
}

for (const name of Object.keys(localStorage)) takeStored(name);
addEventListener('storage', ({ key }) => takeStored(key));

export const draftAt = <T>(key: string) => drafts.get(key) as T | undefined;

export const draftsUnder = <T>(start: string) =>
  [...drafts].flatMap(([key, draft]) => (key.startsWith(start) ? [draft as T] : []));

/** Undefined discards it. One that is not `stored` lasts as long as the page. */
export function setDraft(key: string, draft: unknown, stored = true): void {
  if (draft === undefined) drafts.delete(key);
  else drafts.set(key, draft);
  try {
    if (draft !== undefined && stored) localStorage.setItem(PREFIX + key, JSON.stringify(draft));
    else localStorage.removeItem(PREFIX + key);
  } catch {
    // The storage is full. An older copy must not come back in this one's place.
    localStorage.removeItem(PREFIX + key);
  }
  dispatchEvent(new Event('draft'));
}

/** Draws the component again whenever what `read` gives has changed. Only the first `read` is used. */
export function useDraftChanges(read: () => unknown): void {
  const [, setSeen] = useState(read);
  useEvent(window, 'draft', () => setSeen(read()));
}

/** For a component that keeps one `key` for as long as it lives. */
export function useDraft<T>(key: string, empty: T): [T, (next: T | undefined) => void] {
  useDraftChanges(() => draftAt(key));
  return [draftAt<T>(key) ?? empty, (next) => setDraft(key, next)];
}
