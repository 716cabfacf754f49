// A bare copy of a repository that is known by its URL. Runs share it, as they would the user's own.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { noteUse } from '../../store/removal.js';
import { gitIn } from '../git.js';
import { Repository } from '../repository.js';

/** Git holds the lock on a ref for milliseconds, so one this old belongs to a process that died. */
const STALE_LOCK_MS = 20_000;
const LOCK_ATTEMPTS = 5;

const FETCH = ['--no-write-fetch-head', '--no-recurse-submodules', '--no-tags'];

export const mirrorAt = (dir: string, env: Environment) =>
  new Repository({ root: dir, gitDir: dir, startDir: '.' }, env);

/** The file whose time is that of a mirror's last use. The folder's own changes when `gc` drops refs. */
export const useMarkOf = (dir: string) => path.join(dir, 'HEAD');

/** Makes an empty mirror, whole or not at all: several processes may try at once. */
export async function ensureMirror({ spec, env }: Repository, url: string): Promise<void> {
  if (existsSync(spec.gitDir)) return noteUse(useMarkOf(spec.gitDir));
  mkdirSync(path.dirname(spec.gitDir), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${spec.gitDir}.`);
  try {
    const git = gitIn(draft, { env: { ...env, GIT_DIR: draft } });
    await git.init(true, ['--quiet']);
    await git.addRemote('origin', url, ['--']);
    await git(['symbolic-ref', 'HEAD', 'refs/remotes/origin/HEAD']);
    if (!existsSync(spec.gitDir)) renameSync(draft, spec.gitDir);
  } catch (error) {
    if (!existsSync(spec.gitDir)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Runs a fetch that may meet another one in the same mirror, or the locks of one that was killed. */
export async function fetchInto(repo: Repository, args: string[], signal?: AbortSignal) {
  for (let attempt = 1; ; attempt++) {
    try {
      // Not --quiet: git would then keep to itself why it could not update a ref.
      return await repo.git.with({ signal }).fetch([...FETCH, ...args]);
    } catch (error) {
      const said = messageOf(error);
      if (attempt === LOCK_ATTEMPTS || !/cannot lock ref|unable to update local ref/.test(said)) {
        throw error;
      }
      for (const [, lock = ''] of said.matchAll(/Unable to create '(.+\.lock)'/g)) {
        const made = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
        if (Date.now() - made > STALE_LOCK_MS) rmSync(lock, { force: true });
      }
    }
  }
}

/** The origin's branches go under `origin/`, so that the mirror's own are those of runs. */
export async function updateMirror(repo: Repository, signal?: AbortSignal): Promise<void> {
  const refspecs = [
    '+refs/heads/*:refs/remotes/origin/*',
    '+refs/tags/*:refs/tags/*',
    // As a pattern, it is no error when the origin's HEAD names no branch.
    '+HEAD*:refs/remotes/origin/HEAD*',
  ];
  await fetchInto(repo, ['--prune', 'origin', ...refspecs], signal);
}

/** With its history, which a fetch that was cut short may not have brought. */
export const hasCommit = async (repo: Repository, commit: string) =>
  (await repo.find(commit)) !== 'missing';

/** Makes sure that the mirror has `commit`, which need not be on a branch. */
export async function fetchCommit(repo: Repository, commit: string, signal?: AbortSignal) {
  if (await hasCommit(repo, commit)) return;
  await updateMirror(repo, signal);
  if (!(await hasCommit(repo, commit))) await fetchInto(repo, ['origin', commit], signal);
}

/** Quintet's own commands never start git's housekeeping, and no person runs git in a mirror. */
export async function packMirror({ git }: Repository, signal?: AbortSignal): Promise<void> {
  const config = { 'gc.auto': '6700', 'gc.autoDetach': 'false' };
  await git(['gc', '--auto', '--quiet'], { config, signal });
}
