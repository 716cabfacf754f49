import type { LogEntry } from '../../../../client/index.js';

/** A browser takes seconds to lay out megabytes. The longest entry fits. */
export const KEPT = { entries: 1000, chars: 250_000 };

/** As much of a log's end as a page can draw. */
export function tailOf(entries: LogEntry[]): LogEntry[] {
  const recent = entries.slice(-KEPT.entries);
  let chars = 0;
  return recent.slice(recent.findLastIndex(({ text }) => (chars += text.length) > KEPT.chars) + 1);
}
