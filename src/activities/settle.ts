// What becomes of the work checkout's files after a turn, and between turns.
import { accessOf } from '../domain/role.js';
import type { Checkpoint, RunSpec } from '../domain/spec.js';
import { known } from '../domain/state.js';
import { someOf } from '../domain/text.js';
import type { Untouched } from '../git/work-checkout.js';
import { openWork } from './checkouts.js';
import type { Receipt } from './receipt.js';
import type { Workspace } from './workspace.js';

/** Undoes what a reader did, and returns the warning, if there was anything to undo. */
export async function putBack(
  { work }: Workspace,
  before: Untouched,
  who: string,
  label: string,
): Promise<string[]> {
  const undone = await work.putBack(before, label);
  if (!undone) return [];
  const deeds = [
    undone.files.length > 0 && `changed ${someOf(undone.files, 5)}`,
    undone.movedHead && 'moved HEAD',
  ];
  const kept = undone.copies.length > 0 ? `; a copy is at ${undone.copies.join(' and ')}` : '';
  return [
    `${who} may only read, but ${deeds.filter(Boolean).join(' and ')}. That was put back${kept}.`,
  ];
}

/** Keeps what the implementer wrote, and puts back what any other role did. */
export async function settle(
  workspace: Workspace,
  { role, turn, ...receipt }: Receipt,
): Promise<{ checkpoint: Checkpoint; warnings: string[] }> {
  const { work } = workspace;
  if (accessOf(role) === 'read') {
    const before = known(receipt.before, 'checkpoint');
    return {
      checkpoint: before.checkpoint,
      warnings: await putBack(workspace, before, `The ${role}`, `${turn}-${role}`),
    };
  }
  const [edited] = await Promise.all([
    work.setAsideSubmoduleEdits(),
    work.flattenNestedRepositories(`${turn}-${role}`),
  ]);
  const warnings = edited.map(
    (dir) =>
      `The submodule ${dir} was edited, which a commit here cannot hold. The edits were undone, and are a patch in ${work.setAside}.`,
  );
  return { checkpoint: await work.checkpoint(`Turn ${turn}: ${role}`), warnings };
}

/** Saves the work checkout between turns, which shows whether a person has edited it. */
export async function checkpoint(workspace: Workspace, _input: { spec: RunSpec }) {
  await openWork(workspace);
  return workspace.work.checkpoint('Edits made at a gate');
}
