// The proof's activity: it reads the diff, and runs the experiments in the verify checkout.
import type { PlanKind } from '../../domain/handoffs/handoffs.js';
import type { TesterState } from '../../domain/run/planning.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { emptyProof, type ProofVerdict } from '../../domain/verdicts/proof.js';
import { readChange } from '../../proof/diff/change.js';
import type { CheckoutDeps } from '../checkouts/open.js';
import type { BaselineInput } from './baseline.js';
import { findSecrets, type SecretDeps } from './secrets.js';

export interface ProveInput extends BaselineInput {
  candidate: Checkpoint;
  checksFailed: boolean;
  /** Null where nobody has planned the change. */
  plan: { kind: PlanKind | null; mayChange: string[] } | null;
  tester?: TesterState['outcome'];
}

export async function prove(
  deps: CheckoutDeps & SecretDeps,
  { candidate }: ProveInput,
): Promise<ProofVerdict> {
  const changes = await readChange(deps.repo, deps.spec.base.tree, candidate.tree);
  const doubts = (await findSecrets(deps, changes)).map(({ path, line, kind }) => ({
    kind: 'secret' as const,
    text: `This looks like a secret (${kind}).`,
    path,
    line,
  }));
  return { ...emptyProof(), tree: candidate.tree, doubts, untried: ['No experiment was run.'] };
}
