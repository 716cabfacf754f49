// What changed in the work checkout while no implementer was at work.
import type { TurnOutcome } from '../../domain/run/turns/turn.js';
import { loadReceipt } from './receipt.js';
import type { Repository } from '../../git/repository.js';
import type { RunFiles } from '../run/files.js';

/** The paths that a person or a hook had changed when a turn began, up to `lastTurn`. */
export async function editedBetweenTurns(deps: RunFiles & { repo: Repository }, lastTurn: number) {
  const { repo, spec } = deps;
  const edited = new Set<string>();
  // Unknown after a turn that was cut short.
  let left: string | undefined = spec.base.tree;
  for (let turn = 1; turn <= lastTurn; turn++) {
    const receipt = loadReceipt<TurnOutcome<unknown>>(deps, turn);
    if (receipt?.role !== 'implementer') continue;
    const found = receipt.before?.checkpoint.tree;
    if (left && found && left !== found) {
      // A move to a new base changes files too, but leaves them as that base has them.
      const differing = new Set(await repo.changedPaths(spec.base.tree, found));
      for (const path of await repo.changedPaths(left, found)) {
        if (differing.has(path)) edited.add(path);
      }
    }
    left = receipt.outcome?.checkpoint.tree;
  }
  return edited;
}
