// A page's examples as steps to take. In a `console` block, a command follows `$`, and what it
// prints follows the command. A block marked `append=FILE` is text for the reader to add to FILE.
import type { Root } from 'mdast';
import { nodesOf } from './markdown.js';

export type Step =
  | { kind: 'command'; command: string; shown: string[] }
  | { kind: 'append'; file: string; text: string };

export function stepsOf(page: Root): Step[] {
  return nodesOf(page, 'code').flatMap(({ lang, meta, value }): Step[] => {
    const [, file] = /^append=(.+)/.exec(meta ?? '') ?? [];
    if (file) return [{ kind: 'append', file, text: `${value}\n` }];
    if (lang !== 'console') return [];
    const [, ...commands] = value.split(/^\$ /m);
    return commands.map((text) => {
      const [command, ...shown] = text.split('\n').filter(Boolean);
      return { kind: 'command', command: command!, shown };
    });
  });
}

/** Less what differs from one run to the next: times, ids, and what a slow machine leaves untried. */
const stable = (line: string) =>
  line
    .replace(/^ *(\d+[ms] ?)+ (?=\S )/, '')
    .replace(/\b[\da-f]{7}\b/g, 'COMMIT')
    .replace(/-[\da-f]{4}\b/g, '-ID')
    .replace(/ \(unconfirmed\)|; not everything was tried/, '')
    .trimEnd();

function patternOf(shown: string): RegExp {
  const parts = stable(shown).split(/ ?\.\.\./);
  return new RegExp(`^${parts.map((part) => part.replace(/\W/g, '\\$&')).join('.*')}$`);
}

/** The shown lines that were not printed, in that order. A page may skip lines, and `...` cuts one. */
export function missingLines(shown: string[], printed: string): string[] {
  let rest = printed.split('\n').map(stable);
  return shown.filter((line) => {
    const pattern = patternOf(line);
    const index = rest.findIndex((other) => pattern.test(other));
    rest = rest.slice(index + 1);
    return index === -1;
  });
}

/** A command must succeed, unless the page shows that it does not. */
export function exitCodeShown(shown: string[]): number {
  if (shown.some((line) => line.startsWith('NOT PASSED'))) return 1;
  return shown.some((line) => line.startsWith('Waiting for you')) ? 3 : 0;
}
