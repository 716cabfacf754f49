// Each write carries a hidden mark, and is looked for before it is made. The forge is then the record
// of what was written, on whichever machine a retry runs.
import { createHash } from 'node:crypto';
import { forgeOf } from '../../domain/forge/forge.js';
import type { RunSpec } from '../../domain/run/spec.js';

const DAY_MS = 86_400_000;

export interface Mark {
  text: string;
  /** Nothing with the mark is older, however wrong this machine's clock is. */
  since: string;
}

/** A mark cannot be guessed, so nobody can block a write by posting its mark first. */
export function markOf(spec: RunSpec, name: string): Mark {
  const hash = createHash('sha256')
    .update(`${forgeOf(spec)?.salt}/${spec.id}/${name}`)
    .digest('hex');
  return {
    text: `<!-- quintet:${hash.slice(0, 24)} -->`,
    since: new Date(Date.parse(spec.startedAt) - DAY_MS).toISOString().replace(/\.\d+/, ''),
  };
}

export const marked = (mark: Mark, body: string) => `${mark.text}\n\n${body}`;

export const hasMark = (mark: Mark) => (post: { body: string }) => post.body.includes(mark.text);
