import { branchOf, type RunSpec } from '../domain/run/spec.js';
import { oneLine } from '../domain/text.js';
import type { Git } from './git.js';

/**
 * Where this host keeps the run's branch. With a checkpoint remote the ref only passes from host to
 * host, which know the run by its id alone; the branch gets its name when it is fetched or pushed.
 */
export function branchRef({ id, branch, repo }: Pick<RunSpec, 'id' | 'branch' | 'repo'>): string {
  return `refs/heads/${repo.remote?.checkpoints ? branchOf(id) : branch}`;
}

/** Why git cannot make a branch of this name, or null when it can. `exists` is also a reason. */
export async function branchProblem(
  git: Git,
  name: string,
): Promise<{ exists: boolean; text: string } | null> {
  const ref = `refs/heads/${name}`;
  // `--branch` would expand @{-1}, so its two further rules are here.
  const plain = !/^-|^HEAD$|\p{Cc}/u.test(name);
  if (!plain || (await git(['check-ref-format', '--normalize', ref], { allow: [1] })) !== ref) {
    const text = `Git takes no branch named "${oneLine(name, 200)}". \`git help check-ref-format\` has the rules.`;
    return { exists: false, text };
  }
  const [top = ''] = name.split('/');
  const others = await git(['for-each-ref', '--format=%(refname:lstrip=2)', `refs/heads/${top}`]);
  for (const other of others.split('\n')) {
    if (other === name) return { exists: true, text: `The branch ${name} exists already.` };
    if (name.startsWith(`${other}/`) || other.startsWith(`${name}/`)) {
      const text = `A branch named "${other}" keeps git from making the branch ${name}. Rename it: git branch -m ${other} NEW`;
      return { exists: false, text };
    }
  }
  return null;
}
