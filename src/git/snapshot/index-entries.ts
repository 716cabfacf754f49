import { entries, type Git } from '../git.js';

export interface IndexEntry {
  mode: string;
  id: string;
}

export type IndexEntries = Map<string, IndexEntry>;

export const [PLAIN, EXECUTABLE, SUBMODULE] = ['100644', '100755', '160000'];

export const isFile = (mode?: string) => mode === PLAIN || mode === EXECUTABLE;

export async function readIndex(git: Git): Promise<IndexEntries> {
  return new Map(
    entries(await git(['ls-files', '--stage', '-z'])).map((line) => {
      const [mode = '', id = ''] = line.split(' ', 2);
      return [line.slice(line.indexOf('\t') + 1), { mode, id }];
    }),
  );
}

/** Git knows nothing of these files' times afterwards, so the next `git add` reads them. */
export async function writeEntries(git: Git, written: IndexEntries): Promise<void> {
  if (written.size === 0) return;
  const input = [...written].map(([file, { mode, id }]) => `${mode} ${id}\t${file}\0`).join('');
  await git(['update-index', '-z', '--index-info'], { input });
}

export async function removeEntries(git: Git, files: string[]): Promise<void> {
  if (files.length === 0) return;
  await git(['update-index', '--force-remove', '-z', '--stdin'], { input: files.join('\0') });
}

/** How the index, or else the tree `to`, differs from a tree. A side that lacks the file has a mode of zeros. */
export async function changesSince(git: Git, tree: string, to?: string) {
  const diff = to ? ['diff-tree', '-r', tree, to] : ['diff-index', '--cached', tree];
  const fields = entries(await git([...diff, '--raw', '-z', '--']));
  const changes = new Map<string, { before: IndexEntry; now: IndexEntry }>();
  for (let at = 0; at < fields.length; at += 2) {
    const [was = '', mode = '', old = '', id = ''] = (fields[at] ?? '').slice(1).split(' ');
    changes.set(fields[at + 1] ?? '', { before: { mode: was, id: old }, now: { mode, id } });
  }
  return changes;
}
