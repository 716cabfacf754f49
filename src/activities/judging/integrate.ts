// Moves work between a lead's branch and its children. In each, `spec.base` is the branch's tip.
import { QuintetError } from '../../domain/errors.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { Offer, SentBack } from '../../domain/team/team.js';
import { checksThat } from '../../domain/verdicts/verification.js';
import { branchRef, moveBranch } from '../../git/branches.js';
import { runRef } from '../../git/repository.js';
import type { BaselineInput } from './baseline.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openWork } from '../checkouts/open.js';
import { commitInVerify, type Impossible } from './hooks.js';
import { verificationFor } from './verify.js';
import type { CheckpointSync } from '../host/checkpoint-sync.js';

export type Integration =
  { kind: 'integrated'; head: Checkpoint } | ({ kind: 'sentBack' } & SentBack) | Impossible;

const LISTED_CONFLICTS = 200;

/** Merges one child's work, verifies the result, and adds it to the branch as one commit. */
export async function integrate(
  deps: CheckoutDeps & { sync: CheckpointSync },
  input: BaselineInput & { offer: Pick<Offer, 'commit' | 'message'> },
): Promise<Integration> {
  const { spec, repo } = deps;
  const { offer, project } = input;
  const { base } = spec;
  const sentBack = (why: Partial<SentBack>): Integration => ({
    kind: 'sentBack',
    base,
    conflicts: [],
    checks: [],
    ...why,
  });
  const land = async (commit: string): Promise<Integration> => {
    try {
      await moveBranch(repo, spec, commit, base.commit);
    } catch (error) {
      // A gate, because failing the lead would cancel every child.
      if (error instanceof QuintetError) return { kind: 'impossible', output: error.message };
      throw error;
    }
    return { kind: 'integrated', head: { commit, tree } };
  };

  await deps.sync.fetchOffer(offer.commit);
  const { tree, conflicts } = await repo.merge(base.commit, offer.commit);
  if (conflicts.length > 0) return sentBack({ conflicts: conflicts.slice(0, LISTED_CONFLICTS) });
  if (tree === base.tree) return land(base.commit);
  const [tip, parents] = await Promise.all([
    repo.commitAt(branchRef(spec)),
    repo.git.revparse([`${offer.commit}^`]),
  ]);
  if (tip?.tree === tree && tip.parents === base.commit) return land(tip.commit);
  // The child has verified and committed this very tree on this very base.
  if (parents === base.commit) return land(offer.commit);

  const ref = runRef(spec.id, 'merge');
  const candidate = await repo.checkpoint(ref, tree, base.commit, 'A merge to verify');
  const verification = await verificationFor(deps, {
    ...input,
    candidate,
    mustPass: [],
    redLastRound: [],
    forTeam: true,
  });
  const checks = checksThat('failed', verification);
  if (checks.length > 0) return sentBack({ checks });

  const made = await commitInVerify(deps, {
    project,
    candidate,
    message: offer.message,
    needsSetup: !verification.checks.some(({ name }) => name === 'setup'),
  });
  if (made.kind === 'impossible') return made;
  if (made.kind === 'refused') return sentBack({ checks: [made.verdict] });
  // A hook's edits need a review, and reviews of a sub-issue's work are the child's.
  return made.head.tree === tree ? land(made.head.commit) : sentBack({});
}

/** Puts a child's committed change on a new base in its work checkout, with conflict markers. */
/** An older worker returns nothing. */
export async function rebase(
  deps: CheckoutDeps,
  { commit }: { commit: string },
): Promise<{ tree: string } | undefined> {
  const { spec, repo, work } = deps;
  await repo.keepBase(spec);
  const { tree } = await repo.merge(spec.base.commit, commit);
  await openWork(deps);
  await work.checkpoint('Before the base moved');
  await work.adopt(tree, 'On the new base');
  return { tree };
}

/** Gives a lead's work checkout the integrated files. Returns the checkpoint of any edits it replaced. */
export async function showIntegrated(
  deps: CheckoutDeps,
  { head, expected }: { head: Checkpoint; expected: string },
): Promise<string | null> {
  await openWork(deps);
  const found = await deps.work.checkpoint('Edits made while leading');
  await deps.work.adopt(head.tree, 'The integrated work');
  return found.tree === expected || found.tree === head.tree ? null : found.commit;
}
