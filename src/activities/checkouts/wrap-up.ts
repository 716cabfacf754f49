import type { RunSpec } from '../../domain/run/spec.js';
import type { TurnTraces } from '../../domain/run/turn.js';
import { forgetEnvironment } from '../../store/run-environment.js';
import { openWork } from './open.js';
import { loadReceipt } from '../turns/receipt.js';
import { allowEdits, keepOrRevertEdits } from '../turns/edits.js';
import type { Workspace } from '../workspace.js';

export interface WrapUpInput {
  spec: RunSpec;
  turn: number;
  committed: boolean;
  seats: string[];
  /** A workflow of an earlier release takes any result for a turn's traces. */
  takesWarnings?: true;
}

/** Returns the traces of a turn that was cut short, so that a resumed run can continue it. */
async function saveWork(
  workspace: Workspace,
  { spec, turn, committed }: WrapUpInput,
): Promise<TurnTraces | null> {
  const { work } = workspace;
  if (!work.exists() || (committed && !spec.closeWhenDone)) return null;
  await openWork(workspace);
  const receipt = loadReceipt(workspace, turn);
  if (!receipt?.before) {
    const label = 'Edits made before the run ended';
    await (committed ? work.close(label) : work.checkpoint(label));
    return null;
  }
  // A worker that was killed in mid-turn left its agent no time for this.
  workspace.deps.createAgent(spec.roles[receipt.role].agent).tidy?.(work.dir);
  const { warnings } = await keepOrRevertEdits(workspace, receipt);
  // A turn that has its answer is not cut short: its receipt serves the resumed run.
  if (receipt.answer) {
    for (const warning of warnings) work.notices.add(warning);
    // That run settles the turn again, and must not put back what a person edits until then.
    await allowEdits(workspace, { spec, turn, since: Date.now() });
    return null;
  }
  return { role: receipt.role, conversation: receipt.conversation, usage: receipt.usage, warnings };
}

/** Ends a run, however it went: saves the work, and removes what only a live run needs. */
export async function wrapUp(
  workspace: Workspace,
  input: WrapUpInput,
): Promise<TurnTraces | Pick<TurnTraces, 'warnings'> | null> {
  let cutShort: TurnTraces | null;
  try {
    for (const seat of input.seats) await workspace.checkout(seat).remove();
    cutShort = await saveWork(workspace, input);
    // A fleet's host removes the checkouts of an ended run by itself.
    if (input.spec.repo.remote?.checkpoints) await workspace.work.keepAllRefs();
  } finally {
    await workspace.verify.remove();
    forgetEnvironment(workspace.deps.home, input.spec.id);
  }
  const notices = input.takesWarnings ? workspace.work.notices.take() : [];
  if (notices.length === 0) return cutShort;
  return { ...cutShort, warnings: [...(cutShort?.warnings ?? []), ...notices] };
}
