// The change that a review panel or `quintet verify` is given, and how it is judged.
import type { Recipe } from '../../domain/run/recipe.js';
import type { VerifySpec } from '../../domain/run/spec.js';
import type { Git } from '../../git/git.js';
import { resolveBase } from '../repository/local.js';
import { type ReviewTarget, reviewTarget } from '../repository/review-target.js';
import { verifyTarget } from '../repository/verify-target.js';
import { onlyVerifies, type RunRequest } from '../request.js';

/** `pull` is the change of the request's pull request. Undefined for any other kind of run. */
export async function givenChange(
  git: Git,
  request: RunRequest,
  words: string,
  pull?: ReviewTarget,
): Promise<ReviewTarget | undefined> {
  if (onlyVerifies(request)) return pull ?? verifyTarget(git, request.verify?.ref, request.base);
  if (request.panel?.template !== 'review') return undefined;
  return pull ?? reviewTarget(git, words, request.base);
}

export async function judgingOf(
  git: Git,
  { verify }: RunRequest,
  target?: ReviewTarget,
): Promise<{ verify: VerifySpec; recipe: Recipe } | undefined> {
  if (!verify || !target) return undefined;
  const { label, from, to } = target;
  const review: Recipe['judges'] = verify.review ? [['review']] : [];
  return {
    verify: { label, base: await resolveBase(git, from), candidate: to, require: verify.require },
    recipe: { explore: false, judges: [['verification', 'proof'], ...review] },
  };
}
