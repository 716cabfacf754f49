// Finds the set-up and the checks for a change that is only judged. It needs no work checkout.
import type { ChangeSummary, Project } from '../../domain/run/checkout.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { oneLine } from '../../domain/text.js';
import { baselineCache } from '../judging/baseline-cache.js';
import type { CheckoutDeps } from './checkout-deps.js';
import { openVerify } from './open.js';
import { describeProject } from './prepare.js';

export interface Inspected {
  project: Project;
  change: ChangeSummary;
  /** The checks need not be run at the base. */
  knownGreen: boolean;
}

/** The set-up is left to the checks, whose verdict it is when it fails. */
export async function inspect(
  deps: CheckoutDeps,
  { candidate }: { candidate: Checkpoint },
): Promise<Inspected> {
  const { spec, repo, verify } = deps;
  await openVerify(deps, spec.base.commit);
  const project = await describeProject(deps, verify.dir);
  const [subject, stat] = await Promise.all([
    repo.git(['rev-list', '-1', '--no-commit-header', '--format=%s', candidate.commit]),
    repo.diffStat(spec.base.tree, candidate.tree),
  ]);
  return {
    project,
    change: { subject: oneLine(subject), stat },
    knownGreen: (await baselineCache(deps, project, spec.base.tree)).has(),
  };
}
