import { existsSync } from 'node:fs';
import type { TurnTraces } from '../../domain/run/turns/turn.js';
import { forgetEnvironment } from '../../store/run-environment.js';
import { discardCaches, discardPackages } from './discard.js';
import type { CheckoutDeps } from './checkout-deps.js';
import { openWork } from './open.js';
import { loadReceipt } from '../turns/receipt.js';
import { allowEdits, keepOrRevertEdits } from '../turns/edits.js';
import { TESTER_CHECKOUT } from '../turns/tester.js';
import type { Dependencies } from '../dependencies.js';
import { CLEAN_SETUP, TRIAL_CHECKOUT } from '../sandbox/policies.js';
import { type Services, SERVICES_CHECKOUT } from '../sandbox/services.js';
import { cachesOf, removeTree } from '../../store/removal.js';

type WrapUpDeps = CheckoutDeps & Pick<Dependencies, 'createAgent'> & { services: Services };

export interface WrapUpInput {
  turn: number;
  committed: boolean;
  seats: string[];
  /** A workflow of an earlier release takes any result for a turn's traces. */
  takesWarnings?: true;
}

type WrappedUp = TurnTraces | Pick<TurnTraces, 'warnings'> | null;

/** Returns the traces of a turn that was cut short, so that a resumed run can continue it. */
async function saveWork(deps: WrapUpDeps, { turn, committed }: WrapUpInput) {
  const { spec, work } = deps;
  if (!work.exists() || (committed && !spec.closeWhenDone)) return null;
  await openWork(deps);
  const receipt = loadReceipt(deps, turn);
  if (!receipt?.before) {
    const label = 'Edits made before the run ended';
    await (committed ? work.close(label) : work.checkpoint(label));
    return null;
  }
  // A worker that was killed in mid-turn left its agent no time for this.
  deps.createAgent(spec.roles[receipt.role].agent).tidy?.(work.dir);
  const { warnings } = await keepOrRevertEdits(deps, receipt);
  // A turn that has its answer is not cut short: its receipt serves the resumed run.
  if (receipt.answer) {
    for (const warning of warnings) work.notices.add(warning);
    // That run ends the turn again, and must not put back what a person edits until then.
    await allowEdits(deps, { turn, since: Date.now() });
    return null;
  }
  return { role: receipt.role, conversation: receipt.conversation, usage: receipt.usage, warnings };
}

/** Ends a run, however it went: saves the work, and removes what only a live run needs. */
export async function wrapUp(deps: WrapUpDeps, input: WrapUpInput): Promise<WrappedUp> {
  let cutShort: TurnTraces | null;
  try {
    const testers = deps.spec.recipe?.tester ? [TESTER_CHECKOUT] : [];
    await deps.services.tearDown();
    const others = [TRIAL_CHECKOUT, CLEAN_SETUP, SERVICES_CHECKOUT].map(deps.checkout);
    for (const each of others.filter(({ dir }) => existsSync(dir))) await each.remove();
    for (const seat of [...input.seats, ...testers]) await deps.checkout(seat).remove();
    cutShort = await saveWork(deps, input);
    // A reviewer's checkout holds nobody's work, so it goes however the run ends.
    if (deps.spec.verify && !deps.spec.panel) await deps.work.close('Edits made while verifying');
    // An attempt lives on in its checkpoints.
    if (deps.spec.attempt) await deps.work.close('Edits made before the attempt ended');
    // A fleet's host removes the checkouts of an ended run by itself.
    if (deps.spec.repo.remote?.checkpoints) await deps.work.keepAllRefs();
  } finally {
    await discardPackages(deps.home, deps.verify);
    await discardCaches(deps.home, deps.verify);
    await deps.verify.remove();
    forgetEnvironment(deps.home, deps.spec.id);
    if (deps.spec.eval) await removeTree(cachesOf(deps.home, deps.spec.repo.gitDir));
    // A run that is resumed does not set up the checkout that it still has, and so needs them.
    if (input.committed) await discardCaches(deps.home, deps.work);
  }
  const notices = input.takesWarnings ? deps.work.notices.take() : [];
  if (notices.length === 0) return cutShort;
  return { ...cutShort, warnings: [...(cutShort?.warnings ?? []), ...notices] };
}
