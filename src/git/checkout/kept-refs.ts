// What was made in a checkout's own `.git` is in no checkpoint: branches, tags, stashes and commits.
// Before that directory is reset or removed, they are copied to the user's repository.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../domain/errors.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { someOf } from '../../domain/text.js';
import { gitIn, lines } from '../git.js';
import { listRefs, localRefs, type Ref } from '../refs.js';
import { type Repository, runRef } from '../repository.js';
import { move } from './move.js';
import type { Notices } from './notices.js';
import { NO_FETCHING, type PrivateGitDir } from './private-git-dir.js';
import { submodulesOf } from './submodules.js';

/** The checkout that the refs were made in. */
interface Source {
  run: Pick<RunSpec, 'id' | 'base'>;
  repo: Repository;
  dir: string;
  privateGit: PrivateGitDir;
  setAside: string;
  notices: Notices;
}

/** Copies refs from the repository at `from`, and returns the names of the copies that are new. */
async function copyRefs({ repo, run }: Source, from: string, made: Ref[]): Promise<string[]> {
  if (made.length === 0) return [];
  const present = new Map((await listRefs(repo.git)).map(({ id, name }) => [name, id]));
  // With the id in its name, no copy takes the place of an earlier one.
  const copies = new Map(
    made
      .filter(({ id, name }) => name === 'stash' || present.get(`refs/${name}`) !== id)
      .map(({ id, name }) => [runRef(run.id, `kept/${id.slice(0, 7)}/${name}`), id] as const)
      .filter(([ref, id]) => present.get(ref) !== id),
  );
  if (copies.size === 0) return [];
  for (const ref of copies.keys()) await repo.unlock(ref);
  const refspecs = [...copies].map(([ref, id]) => `+${id}:${ref}`);
  await repo.fetchLocal(from, refspecs);
  return [...copies.keys()];
}

/** The same for the branches and stashes of submodules that hold commits which no remote has. */
async function copySubmoduleRefs(source: Source, dir: string): Promise<string[]> {
  const { env } = source.repo;
  const kept: string[] = [];
  for (const submodule of await submodulesOf(dir, env)) {
    const inside = path.join(dir, submodule.path);
    if (!existsSync(path.join(inside, '.git'))) continue;
    const git = gitIn(inside, { env: { ...env, ...NO_FETCHING } });
    const refs = (await localRefs(git)).filter(({ name }) => !name.startsWith('tags/'));
    const input = `${refs.map(({ id }) => id).join('\n')}\n`;
    const unpushed = lines(await git(['rev-list', '--stdin', '--not', '--remotes'], { input }));
    const made = refs
      .filter(({ id }) => unpushed.includes(id))
      .map(({ id, name }) => ({ id, name: `submodule/${name}` }));
    kept.push(...(await copyRefs(source, inside, made)));
    kept.push(...(await copySubmoduleRefs(source, inside)));
  }
  return kept;
}

/** Returns the copies. If they cannot be made, the whole `.git` is set aside. */
async function orSetAside({ privateGit, ...source }: Source, copy: () => Promise<string[]>) {
  if (!privateGit.exists()) return [];
  return copy().catch((error: unknown): string[] => {
    const to = move(privateGit.dir, path.join(source.setAside, `${Date.now()}.git`));
    source.notices.add(
      `A checkout's .git is now at ${to}, because what was made in it could not be copied to the repository: ${messageOf(error)}`,
    );
    return [];
  });
}

export function reportKeptRefs({ notices, run }: Source, refs: string[]): void {
  if (refs.length === 0) return;
  notices.add(
    `Commits, branches, tags or stashes were made in a checkout. They are kept in the repository, as ${someOf(refs, 5)}. To list all: git for-each-ref ${runRef(run.id, 'kept')}`,
  );
}

/** Copies the commits on the run's branch or a detached HEAD. Returns the refs that are new. */
export async function keepCommits(source: Source): Promise<string[]> {
  const { privateGit, run } = source;
  if (!privateGit.hasMovedFrom(run.base.commit) && !privateGit.hasWorktrees()) return [];
  return orSetAside(source, async () =>
    copyRefs(source, privateGit.dir, await privateGit.ownCommits()),
  );
}

/** Copies the other branches, the tags and the stashes, and leaves a notice of them. */
export async function keepNamedRefs(source: Source): Promise<void> {
  const { privateGit, dir } = source;
  const kept = await orSetAside(source, async () => [
    ...(await copyRefs(source, privateGit.dir, await privateGit.namedRefs())),
    ...(await copySubmoduleRefs(source, dir)),
  ]);
  reportKeptRefs(source, kept);
}
