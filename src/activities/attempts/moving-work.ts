// Moves files from a run to its attempts, and from the chosen attempt back to the run.
import type { Implementation } from '../../domain/handoffs/handoffs.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { mergeFrom } from '../../git/history/merge.js';
import { runRef } from '../../git/repository.js';
import { copyRunFiles } from '../branch/follow-up.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openWork } from '../checkouts/open.js';
import type { CheckpointSync } from '../host/checkpoint-sync.js';
import { loadChildState } from '../host/child-state.js';
import { hideSecretsIn, type SecretDeps } from '../judging/secrets.js';
import { propose } from '../turns/roles.js';

const LISTED_CONFLICTS = 200;

/** With the attempt's spec. Its checkpoints begin at `start`, and `execution` is its last start's. */
export async function openAttempt(
  deps: CheckoutDeps,
  { start, execution }: { start: Checkpoint; execution?: string },
) {
  const ref = runRef(deps.spec.id, 'work');
  if (!(await deps.repo.commitAt(ref))) await deps.repo.setRef(ref, start.commit);
  return { saved: execution ? await loadChildState(deps, { execution }) : null };
}

export async function measureAttempt(
  { repo, spec }: CheckoutDeps,
  { checkpoint }: { checkpoint: Checkpoint },
) {
  return { stat: await repo.diffStat(spec.base.tree, checkpoint.tree) };
}

export interface TakeInput {
  /** The attempt's own run. */
  runId: string;
  from: Checkpoint;
  implementation: Implementation;
  /** In a follow-up, what the branch has gained since `madeOn` stays. */
  onto?: { tip: string; madeOn: string };
}

/** `found` is what the work checkout held before. */
export async function takeAttempt(
  deps: CheckoutDeps & SecretDeps & { sync: CheckpointSync },
  { runId, from, implementation, onto }: TakeInput,
) {
  const { repo, work } = deps;
  await deps.sync.fetchOffer(from.commit);
  const { tree, conflicts } = onto
    ? await mergeFrom(repo, onto.madeOn, onto.tip, from.commit)
    : { tree: from.tree, conflicts: [] };
  copyRunFiles(deps, runId);
  await openWork(deps);
  const found = await work.checkpoint('Before an attempt was taken');
  const checkpoint = await work.adopt(tree, `The work of ${runId}`);
  await hideSecretsIn(deps, checkpoint);
  propose(deps, 'implementer', implementation.remember);
  return { checkpoint, found, conflicts: conflicts.slice(0, LISTED_CONFLICTS) };
}
