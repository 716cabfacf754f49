// Takes a test's id apart. Each probe joins it in the way of its runner.
import type { Selection } from './probes/protocol.js';

export interface TestName {
  /** `unknown` for the ids of a `junit` report. */
  language: 'javascript' | 'python' | 'go' | 'rust' | 'unknown';
  /** What loads or builds as one: a file, a Go package, or a cargo target. */
  place: string;
  /** The test's file, where its id names it. */
  file?: string;
  /** The function's name or the test's own title, without parameters. Empty for a place itself. */
  title: string;
}

export function testNameOf(id: string): TestName {
  const plain = id.replace(/ \(\d+\)$/, '');
  const [, file, rest = ''] = /^([^>]+?\.(?:py|md|rst|txt))(?:::(.*))?$/.exec(plain) ?? [];
  if (file) {
    const title = rest.replace(/\[.*/, '').split('::').at(-1) ?? '';
    return { language: 'python', place: file, file, title };
  }
  const [first = '', ...parts] = plain.split(' > ');
  const [second = '', last = ''] = [parts[0], parts.at(-1)];
  if (/^(Test|Example|Fuzz)\S*$/.test(second) && parts.length === 1 && !isScript(first)) {
    return { language: 'go', place: first, title: second.split('/', 1).join() };
  }
  if (isScript(first)) return { language: 'javascript', place: first, file: first, title: last };
  if (second === 'doc' || second.endsWith('.rs')) {
    const title = parts.length > 1 ? (last.split(/::| - /).at(-1) ?? '') : '';
    return { language: 'rust', place: `${first} > ${second}`, title };
  }
  return { language: 'unknown', place: first, title: last };
}

const isScript = (name: string) => /\.([cm]?[jt]sx?|vue|svelte|coffee)$/.test(name);

export function selectionOf(ids: string[]): Selection {
  const titles = new Map<string, Set<string>>();
  for (const { place, title } of ids.map(testNameOf)) {
    titles.set(place, (titles.get(place) ?? new Set<string>()).add(title));
  }
  return Object.fromEntries([...titles].map(([place, each]) => [place, [...each]]));
}
