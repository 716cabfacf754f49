// What was made in a checkout's own `.git` is in no checkpoint: branches, tags, stashes and commits.
// Before that directory is reset or removed, they are copied to the user's repository.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Git, gitIn } from '../git.js';
import { type Repository, runRef } from '../repository.js';
import { submodulesOf } from './submodules.js';

export interface MadeRef {
  id: string;
  /** Such as `heads/topic`, `tags/v1`, `stash` or `HEAD`. */
  name: string;
}

const lines = (text: string) => text.split('\n').filter(Boolean);

/** All but those of remotes, with every entry of the stash. */
export async function localRefs(git: Git): Promise<MadeRef[]> {
  const listed = await git(['for-each-ref', '--format=%(objectname) %(refname:lstrip=1)']);
  const refs = lines(listed)
    .map((line) => line.split(' '))
    .map(([id = '', name = '']) => ({ id, name }))
    .filter(({ name }) => !/^(remotes|bisect|prefetch|notes\/textconv)\//.test(name));
  if (!refs.some(({ name }) => name === 'stash')) return refs;
  const older = lines(await git(['rev-list', '--walk-reflogs', '--skip=1', 'refs/stash', '--']));
  return [...refs, ...older.map((id) => ({ id, name: 'stash' }))];
}

/** Copies refs from the repository at `source`, and returns the names of the copies that are new. */
export async function keepRefs(repo: Repository, runId: string, source: string, made: MadeRef[]) {
  if (made.length === 0) return [];
  const format = '--format=%(objectname) %(refname)';
  const present = new Set(lines(await repo.git(['for-each-ref', format])));
  // With the id in its name, no copy takes the place of an earlier one.
  const copies = new Map(
    made
      .filter(({ id, name }) => name === 'stash' || !present.has(`${id} refs/${name}`))
      .map(({ id, name }) => [runRef(runId, `kept/${id.slice(0, 7)}/${name}`), id] as const)
      .filter(([ref, id]) => !present.has(`${id} ${ref}`)),
  );
  if (copies.size === 0) return [];
  for (const ref of copies.keys()) await repo.unlock(ref);
  await repo.fetchLocal(
    source,
    [...copies].map(([ref, id]) => `+${id}:${ref}`),
  );
  return [...copies.keys()];
}

/** The same for the branches and stashes of submodules that hold commits which no remote has. */
export async function keepSubmoduleRefs(
  repo: Repository,
  runId: string,
  dir: string,
): Promise<string[]> {
  const kept: string[] = [];
  for (const submodule of await submodulesOf(dir, repo.env)) {
    const inside = path.join(dir, submodule.path);
    if (!existsSync(path.join(inside, '.git'))) continue;
    const git = gitIn(inside, { env: repo.env });
    const refs = (await localRefs(git)).filter(({ name }) => !name.startsWith('tags/'));
    const input = `${refs.map(({ id }) => id).join('\n')}\n`;
    const unpushed = lines(await git(['rev-list', '--stdin', '--not', '--remotes'], { input }));
    const made = refs
      .filter(({ id }) => unpushed.includes(id))
      .map(({ id, name }) => ({ id, name: `submodule/${name}` }));
    kept.push(
      ...(await keepRefs(repo, runId, inside, made)),
      ...(await keepSubmoduleRefs(repo, runId, inside)),
    );
  }
  return kept;
}
