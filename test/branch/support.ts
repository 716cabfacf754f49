import path from 'node:path';
import type { RunStatus } from '../../src/client/index.js';
import { commitFiles, git } from '../support/repo.js';
import { scratchDir } from '../support/scratch.js';
import type { Step } from '../support/script.js';

/** An implementer's turn that runs `sh`, and asks for a commit with this subject. */
export const does = (sh: string, commitMessage: string, more: Step = {}): Step[] => [
  { sh, output: { commitMessage }, ...more },
];

/** The oldest first. */
export const subjects = (repo: string, range: string) =>
  git(repo, 'log', '--reverse', '--format=%s', range).split('\n');

export const tipOf = (repo: string, branch: string) => git(repo, 'rev-parse', branch);

/** A commit on a branch that is checked out nowhere, as from a worktree of the person's. */
export function commitOn(
  repo: string,
  branch: string,
  files: Record<string, string>,
  message: string,
) {
  const dir = path.join(scratchDir(), 'other');
  git(repo, 'worktree', 'add', dir, branch);
  const commit = commitFiles(dir, files, message);
  git(repo, 'worktree', 'remove', dir);
  return commit;
}

/** Makes it so, as far as git can tell. */
export const markPushed = (repo: string, { branch }: RunStatus) =>
  git(repo, 'update-ref', `refs/remotes/origin/${branch}`, branch);

export const scratchFile = (name: string) => path.join(scratchDir(), name);
