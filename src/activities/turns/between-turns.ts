// What changed in the work checkout while no implementer was at work.
import type { TurnOutcome } from '../../domain/run/turn.js';
import { loadReceipt } from './receipt.js';
import type { Workspace } from '../workspace.js';

/** The paths that a person or a hook had changed when a turn began, up to `lastTurn`. */
export async function editedBetweenTurns(workspace: Workspace, lastTurn: number) {
  const { repo, spec } = workspace;
  const paths = async (from: string, to: string) =>
    new Set(from === to ? [] : (await repo.changedFiles(from, to)).map((file) => file.path));
  const edited = new Set<string>();
  // Unknown after a turn that was cut short.
  let left: string | undefined = spec.base.tree;
  for (let turn = 1; turn <= lastTurn; turn++) {
    const receipt = loadReceipt<TurnOutcome<unknown>>(workspace, turn);
    if (receipt?.role !== 'implementer') continue;
    const found = receipt.before?.checkpoint.tree;
    if (left && found && left !== found) {
      // A move to a new base changes files too, but leaves them as that base has them.
      const differing = await paths(spec.base.tree, found);
      for (const path of await paths(left, found)) if (differing.has(path)) edited.add(path);
    }
    left = receipt.outcome?.checkpoint.tree;
  }
  return edited;
}
