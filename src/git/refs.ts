import { type Git, lines } from './git.js';

export interface Ref {
  id: string;
  name: string;
}

/** With their full names. With no pattern, all of them. */
export async function listRefs(git: Git, ...patterns: string[]): Promise<Ref[]> {
  const listed = await git(['for-each-ref', '--format=%(objectname) %(refname)', ...patterns]);
  return lines(listed)
    .map((line) => line.split(' '))
    .map(([id = '', name = '']) => ({ id, name }));
}

/** All but those of remotes, with every entry of the stash. Names are such as `tags/v1` or `stash`. */
export async function localRefs(git: Git): Promise<Ref[]> {
  const refs = (await listRefs(git))
    .map(({ id, name }) => ({ id, name: name.slice('refs/'.length) }))
    .filter(({ name }) => !/^(remotes|bisect|prefetch|notes\/textconv)\//.test(name));
  if (!refs.some(({ name }) => name === 'stash')) return refs;
  const older = lines(await git(['rev-list', '--walk-reflogs', '--skip=1', 'refs/stash', '--']));
  return [...refs, ...older.map((id) => ({ id, name: 'stash' }))];
}
