// Each write carries a hidden mark, and is looked for before it is made. GitHub is then the record
// of what was written, on whichever machine a retry runs.
import { createHash } from 'node:crypto';
import type { RunSpec } from '../../domain/run/spec.js';

const DAY_MS = 86_400_000;

export interface Mark {
  text: string;
  /** Nothing with the mark is older, however wrong this machine's clock is. */
  since: string;
}

/** Nobody can tell one mark from another, so nobody can post it first and stop the write. */
export function markOf({ id, github, startedAt }: RunSpec, name: string): Mark {
  const hash = createHash('sha256').update(`${github?.salt}/${id}/${name}`).digest('hex');
  return {
    text: `<!-- quintet:${hash.slice(0, 24)} -->`,
    since: new Date(Date.parse(startedAt) - DAY_MS).toISOString().replace(/\.\d+/, ''),
  };
}

export const marked = (mark: Mark, body: string) => `${mark.text}\n\n${body}`;

export const bears = (mark: Mark) => (item: { body?: string | null }) =>
  item.body?.includes(mark.text) ?? false;

export function isQuintets(body: string): boolean {
  return /^<!-- quintet:[\da-f]{24} -->/.test(body);
}
