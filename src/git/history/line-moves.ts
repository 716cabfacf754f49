// Follows a line from one version of the files to another.
import type { Place } from '../../domain/review/marks.js';
import { entries, type Git } from '../git.js';

/** `removed` lines from line `before` were replaced by `added` lines from line `after`. */
interface Hunk {
  before: number;
  removed: number;
  after: number;
  added: number;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

function hunksIn(patch: string): Hunk[] {
  return [...patch.matchAll(HUNK)].map(([, before, removed = 1, after, added = 1]) => ({
    before: Number(before),
    removed: Number(removed),
    after: Number(after),
    added: Number(added),
  }));
}

function lineAfter(hunks: Hunk[], line: number): Omit<Place, 'path'> {
  let shift = 0;
  for (const { before, removed, after, added } of hunks) {
    // A side with no lines names the line above it.
    if (line < (removed > 0 ? before : before + 1)) break;
    if (line < before + removed) {
      const within = Math.min(line - before, Math.max(added - 1, 0));
      return { line: Math.max(after + within, 1), changed: true };
    }
    shift += added - removed;
  }
  return { line: line + shift };
}

/** Each changed file's name in `to`, by its name in `from`. Null for one that was deleted. */
async function namesAfter(git: Git, from: string, to: string) {
  const fields = entries(await git(['diff-tree', '-r', '-z', '-M', '--name-status', from, to]));
  const names = new Map<string, string | null>();
  for (let at = 0; at < fields.length;) {
    const [status = '', path = ''] = [fields[at++], fields[at++]];
    if (status.startsWith('R')) names.set(path, fields[at++] ?? path);
    else if (status !== 'A') names.set(path, status === 'D' ? null : path);
  }
  return names;
}

/** Gives a function that finds in `to` a place that was named in `from`. Each pair is compared once. */
export function placeFinder(git: Git, to: string) {
  const names = new Map<string, ReturnType<typeof namesAfter>>();
  const hunks = new Map<string, Promise<Hunk[]>>();

  return async (from: string, { path, line }: Place): Promise<Place> => {
    if (from === to) return { path, line };
    if (!names.has(from)) names.set(from, namesAfter(git, from, to));
    const name = (await names.get(from))?.get(path);
    if (name === undefined) return { path, line };
    if (name === null) return { path, line: undefined, changed: true };
    if (line === undefined) return { path: name };

    const key = `${from}:${path}`;
    const compare = ['diff-tree', '-r', '-p', '-M', '-U0', from, to, '--'];
    const paths = [path, name].map((each) => `:(top,literal)${each}`);
    if (!hunks.has(key)) hunks.set(key, git([...compare, ...paths]).then(hunksIn));
    return { path: name, ...lineAfter((await hunks.get(key)) ?? [], line) };
  };
}
