import type { RunSpec } from '../domain/spec.js';
import type { TurnTraces } from '../domain/turn.js';
import { forgetEnvironment } from '../store/run-environment.js';
import { openWork } from './checkouts.js';
import { loadReceipt } from './receipt.js';
import { settle } from './settle.js';
import type { Workspace } from './workspace.js';

/**
 * Ends a run, however it went: saves the work, and removes what only a live run needs.
 * Returns the traces of a turn that was cut short, so that a resumed run can continue it.
 */
export async function wrapUp(
  workspace: Workspace,
  {
    spec,
    turn,
    committed,
    seats,
  }: { spec: RunSpec; turn: number; committed: boolean; seats: string[] },
): Promise<TurnTraces | null> {
  try {
    for (const seat of seats) await workspace.checkout(seat).remove();
    if (!workspace.work.exists() || (committed && !spec.closeWhenDone)) return null;
    await openWork(workspace);
    const receipt = loadReceipt(workspace, turn);
    if (!receipt?.before) {
      await workspace.work.checkpoint('Edits made before the run ended');
      if (committed) await workspace.work.remove();
      return null;
    }
    // A worker that was killed in mid-turn left its agent no time for this.
    workspace.deps.createAgent(spec.roles[receipt.role].agent).tidy?.(workspace.work.dir);
    const { warnings } = await settle(workspace, receipt);
    // A turn that has its answer is not cut short: its receipt serves the resumed run.
    if (receipt.answer) return null;
    return {
      role: receipt.role,
      conversation: receipt.conversation,
      usage: receipt.usage,
      warnings,
    };
  } finally {
    await workspace.verify.remove();
    forgetEnvironment(workspace.deps.home, spec.id);
  }
}
