import { QUINTET_IDENTITY, type Repository } from '../repository.js';

/** So that the same merge makes the same objects, and the same markers, each time. */
export const UNDATED = { GIT_AUTHOR_DATE: '@1 +0000', GIT_COMMITTER_DATE: '@1 +0000' };

/** Adds to `ours` what changed from `base` to `theirs`, however the three commits are related. */
export async function mergeFrom(repo: Repository, base: string, ours: string, theirs: string) {
  // Before 2.40, git cannot be told the base, so both sides are made its children.
  const onBase = (side: string) =>
    repo.git(['commit-tree', '--no-gpg-sign', '-p', base, '-m', 'A side', `${side}^{tree}`], {
      env: { ...QUINTET_IDENTITY, ...UNDATED },
    });
  return repo.merge(...(await Promise.all([onBase(ours), onBase(theirs)])));
}
