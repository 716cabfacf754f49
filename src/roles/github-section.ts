import { sourceOf } from '../domain/github.js';
import type { RunSpec } from '../domain/spec.js';
import { section } from './markup.js';
import { brief } from './team-sections.js';

/** How to read a task that quotes an issue or a pull request. */
export function materialSection({ github, parent }: RunSpec, plans: boolean): string {
  const source = github && sourceOf(github);
  if (!source) return '';
  return section(
    'Where the task comes from',
    `It is ${source.url}${parent ? ', a sub-issue' : ''}.`,
    brief('material'),
    plans && brief('material-planning'),
  );
}
