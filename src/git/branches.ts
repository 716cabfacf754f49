import { QuintetError } from '../domain/errors.js';
import { branchOf, type RunSpec } from '../domain/run/spec.js';
import { oneLine } from '../domain/text.js';
import type { Git } from './git.js';
import { type Repository, runRef } from './repository.js';

/** A name that is known to be valid without asking git. */
const USUAL_NAME = /^\w[\w-]*(\/[\w-]+)+$/;

/**
 * Where this host keeps the run's branch. With a checkpoint remote the ref only passes from host to
 * host, which know the run by its id alone; the branch gets its name when it is fetched or pushed.
 */
export function branchRef(spec: Pick<RunSpec, 'id' | 'branch' | 'repo' | 'follows'>): string {
  if (spec.repo.remote?.checkpoints) return `refs/heads/${branchOf(spec.id)}`;
  // A pull request's branch is on the forge, and the local one may be behind it, or checked out.
  return spec.follows?.pull ? runRef(spec.id, 'branch') : `refs/heads/${spec.branch}`;
}

/** Why git cannot make a branch of this name, or null when it can. `exists` is also a reason. */
export async function branchProblem(
  git: Git,
  name: string,
): Promise<{ exists: boolean; text: string; hint: string } | null> {
  const ref = `refs/heads/${name}`;
  // `--branch` would expand @{-1}, so its two further rules are here.
  const plain = !/^-|^HEAD$|\p{Cc}/u.test(name);
  const normalized = () => git(['check-ref-format', '--normalize', ref], { allow: [1] });
  if (!USUAL_NAME.test(name) && (!plain || (await normalized()) !== ref)) {
    const text = `Git takes no branch named "${oneLine(name, 200)}".`;
    return { exists: false, text, hint: '`git help check-ref-format` has the rules.' };
  }
  const [top = ''] = name.split('/');
  const others = await git(['for-each-ref', '--format=%(refname:lstrip=2)', `refs/heads/${top}`]);
  for (const other of others.split('\n')) {
    if (other === name) {
      return {
        exists: true,
        text: `The branch ${name} exists already.`,
        hint: 'Choose another name.',
      };
    }
    if (name.startsWith(`${other}/`) || other.startsWith(`${name}/`)) {
      const text = `A branch named "${other}" keeps git from making the branch ${name}.`;
      return { exists: false, text, hint: `Rename it: git branch -m ${other} NEW` };
    }
  }
  return null;
}

/** Puts the run's branch at `commit`. `from` is where this run left it, if it has made it already. */
export async function moveBranch(
  repo: Repository,
  spec: RunSpec,
  commit: string,
  from: string | null,
): Promise<void> {
  const ref = branchRef(spec);
  const moveFrom = async (old: string) => {
    await repo.unlock(ref);
    return repo.git(['update-ref', '-m', 'quintet: commit', ref, commit, old]);
  };
  // Git refuses this if the branch exists, which is rare, and only then is there more to ask.
  if (from === null && (await moveFrom('').catch(() => null)) !== null) return;
  const format = '--format=%(objectname)%00%(worktreepath)';
  const [at = '', checkedOut] = (await repo.git(['for-each-ref', format, ref])).split('\0');
  if (at === commit) return;
  if (at && at !== from) {
    throw new QuintetError(
      `The branch ${spec.branch} already holds other work.`,
      'Rename or delete it.',
    );
  }
  if (checkedOut) {
    throw new QuintetError(
      `The branch ${spec.branch} has to move, but is checked out in ${checkedOut}.`,
      'Switch away from it.',
    );
  }
  await moveFrom(at);
}
