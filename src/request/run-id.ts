import { randomBytes } from 'node:crypto';
import { InputError } from '../domain/errors.js';

/** Safe as a folder, a ref and a shell word. Dots are kept for the ids of sub-issues. */
const RUN_ID = /^[A-Za-z0-9][\w-]{0,79}$/;
const SLUG_CHARS = 32;

export function checkRunId(id: string): string {
  if (RUN_ID.test(id)) return id;
  throw new InputError(
    `"${id}" cannot be a run's id.`,
    'Use up to 80 letters, digits, hyphens and underscores, starting with a letter or digit.',
  );
}

/** The task's first words, and a few random digits. */
export function newRunId(task: string): string {
  const [firstLine = ''] = task.slice(0, 200).split('\n');
  const words =
    firstLine
      .normalize('NFKD')
      .replaceAll(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  let slug = words.shift()?.slice(0, SLUG_CHARS) ?? 'run';
  for (const word of words) {
    if (slug.length + word.length >= SLUG_CHARS) break;
    slug += `-${word}`;
  }
  return `${slug}-${randomBytes(2).toString('hex')}`;
}
