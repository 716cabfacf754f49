// The one place that moves a branch of the person's.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.js';
import { listDir, textOrEmpty } from '../../store/files.js';
import { gitIn, lines } from '../git.js';
import type { Repository } from '../repository.js';
import { replaceTakenEdits, type TakenEdits } from './taken-edits.js';

/** `moved`: the branch is no longer where it was, so the new tree must be checked. */
export type Forwarded = { kind: 'done' | 'moved' } | { kind: 'blocked'; why: string };

export interface Use {
  /** The worktree that has the branch checked out. */
  dir?: string;
  /** An operation on it that the person has yet to finish. */
  unfinished?: string;
}

/** An editor takes the index's lock for a moment, and so may the git of an attempt that was killed. */
const LOCK_TRIES = 10;
const LOCK_PAUSE_MS = 200;

/** A rebase or a bisection detaches HEAD, so git lists no worktree for the branch. */
function unfinishedOn({ spec }: Repository, branch: string): string | undefined {
  const linked = path.join(spec.gitDir, 'worktrees');
  for (const dir of [spec.gitDir, ...listDir(linked).map((name) => path.join(linked, name))]) {
    const read = (name: string) => textOrEmpty(path.join(dir, name)).trim();
    const where = path.dirname(dir === spec.gitDir ? dir : path.resolve(dir, read('gitdir')));
    const ref = `refs/heads/${branch}`;
    const rebased = [
      'rebase-merge/head-name',
      'rebase-apply/head-name',
      'rebase-merge/update-refs',
    ];
    if (rebased.some((name) => lines(read(name)).includes(ref))) {
      return `A rebase of ${branch} is in progress in ${where}. Finish it, or: git rebase --abort`;
    }
    if (read('BISECT_START') === branch) {
      return `A bisection of ${branch} is in progress in ${where}. Finish it, or: git bisect reset`;
    }
    if (read('HEAD') === `ref: ${ref}` && existsSync(path.join(dir, 'rebase-apply'))) {
      return `\`git am\` is in progress in ${where}. Finish it, or: git am --abort`;
    }
  }
  return undefined;
}

export async function useOf(repo: Repository, branch: string): Promise<Use> {
  const dir = await repo.git(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`]);
  const unfinished = unfinishedOn(repo, branch);
  if (dir !== repo.spec.gitDir) return { dir: dir || undefined, unfinished };
  // Git names its own folder when that is not inside the worktree, or when there is none.
  const isBare = (await repo.git(['config', '--bool', 'core.bare'], { allow: [1] })) === 'true';
  return { dir: isBare ? undefined : repo.spec.root, unfinished };
}

export async function isAncestor({ git }: Repository, commit: string, of: string) {
  return (await git(['rev-list', '-1', commit, '--not', of, '--'])) === '';
}

/** Hooks stay off: one that the change has edited would run outside the sandbox. */
async function mergeIn(repo: Repository, dir: string, branch: string, { from, to, taken }: Move) {
  const git = gitIn(dir, { env: { ...repo.env, GIT_REFLOG_ACTION: 'quintet land' } });
  const head = await git(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
  if (head !== `${from}\nrefs/heads/${branch}`) throw new Error(`It is no longer on ${branch}.`);
  const undo = taken && (await replaceTakenEdits(repo, git, { ...taken, dir, from, to }));
  const flags = ['--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', '--quiet'];
  try {
    await git(['merge', ...flags, to], { finishes: true });
  } catch (error) {
    // Git's own refusal is what the person needs to hear, also if a file cannot be put back.
    if (undo && (await git.revparse(['HEAD'])) === from) await undo().catch(() => {});
    throw error;
  }
}

interface Move {
  from: string;
  to: string;
  /** Present if the work that lands started from the person's uncommitted files. */
  taken?: TakenEdits;
}

/** Moves `branch` only if it is at `from`. Safe to repeat. */
export async function fastForward(
  repo: Repository,
  branch: string,
  move: Move,
): Promise<Forwarded> {
  const ref = `refs/heads/${branch}`;
  for (let tries = 1; ; tries++) {
    const [at, { dir, unfinished }] = await Promise.all([
      repo.git.revparse([ref]),
      useOf(repo, branch),
    ]);
    if (at !== move.from) return { kind: (await isAncestor(repo, move.to, at)) ? 'done' : 'moved' };
    if (unfinished) return { kind: 'blocked', why: unfinished };
    try {
      const update = ['update-ref', '-m', 'quintet land: Fast-forward', ref, move.to, move.from];
      await (dir ? mergeIn(repo, dir, branch, move) : repo.git(update, { finishes: true }));
      return { kind: 'done' };
    } catch (error) {
      const said = messageOf(error).replace(/^git \S+ failed: /, '');
      const mayPass =
        /\.lock'|no longer on|^exit code/.test(said) || (await repo.git.revparse([ref])) !== at;
      if (!mayPass || tries === LOCK_TRIES) {
        return {
          kind: 'blocked',
          why: `Git cannot fast-forward ${branch}${dir ? ` in ${dir}` : ''}:\n${said}`,
        };
      }
      await sleep(LOCK_PAUSE_MS);
    }
  }
}
