// The tester's turn, in a checkout of the base that is removed afterwards.
import { known } from '../../domain/errors.js';
import { type TesterReport, testerSchema } from '../../domain/handoffs/handoffs.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { TurnOutcome } from '../../domain/run/turns/turn.js';
import { runRef } from '../../git/repository.js';
import { testerPrompt } from '../../roles/prompts.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openDisposable, openWork } from '../checkouts/open.js';
import { briefingFor } from './briefing.js';
import { loadReceipt, newReceipt, saveReceipt } from './receipt.js';
import type { TurnDeps, TurnInput } from './turn.js';
import { getValidHandoff } from './valid-handoff.js';

export const TESTER_CHECKOUT = 'tester';

export async function writeTests(
  deps: TurnDeps,
  { spec, state }: TurnInput,
): Promise<TurnOutcome<TesterReport>> {
  const checkout = deps.checkout(TESTER_CHECKOUT);
  const earlier = loadReceipt<TurnOutcome<TesterReport>>(deps, state.turn);
  if (earlier?.outcome) return checkout.remove().then(() => known(earlier.outcome, 'outcome'));

  // An answer is worth nothing without the files that it is about.
  const goesOn = earlier && checkout.exists();
  checkout.clearStaleLock();
  await openDisposable(deps, checkout, known(state.project, 'project').setup);
  const fresh = { turn: state.turn, conversation: null, interrupted: false };
  const receipt = goesOn ? earlier : newReceipt('tester', fresh, null);
  const result = await getValidHandoff(deps, state, receipt, {
    schema: testerSchema,
    brief: testerPrompt(await briefingFor(deps, state, checkout.dir)),
    checkout,
    access: 'write',
    key: spec.parent?.key ?? null,
    membership: null,
  });
  await checkout.index.stageAll();
  const tree = await checkout.index.git(['write-tree']);
  const ref = runRef(spec.id, 'tester');
  const checkpoint = await deps.repo.checkpoint(ref, tree, spec.base.commit, "The tester's tests");
  const outcome = { ...result, checkpoint };
  saveReceipt(deps, { ...receipt, outcome });
  await checkout.remove();
  return outcome;
}

/** Gives the work checkout the tester's sound tests, unless a person has edited it meanwhile. */
export async function joinTests(
  deps: CheckoutDeps,
  { candidate, joined }: { candidate: Checkpoint; joined: Checkpoint },
): Promise<{ by: 'person' | 'tester'; candidate: Checkpoint }> {
  await openWork(deps);
  const now = await deps.work.checkpoint("Edits made before the tester's tests joined");
  if (now.tree === joined.tree) return { by: 'tester', candidate: now };
  if (now.tree !== candidate.tree) return { by: 'person', candidate: now };
  return { by: 'tester', candidate: await deps.work.adopt(joined.tree, "The tester's tests") };
}
