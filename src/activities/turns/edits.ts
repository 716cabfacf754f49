// What becomes of the work checkout's files after a turn, and between turns.
import { accessOf } from '../../domain/run/role.js';
import type { Checkpoint, RunSpec } from '../../domain/run/spec.js';
import { known } from '../../domain/errors.js';
import { someOf } from '../../domain/text.js';
import { laterEdits } from '../../git/checkout/later-edits.js';
import { keepCommits } from '../../git/checkout/kept-refs.js';
import { putBack as putBackFiles } from '../../git/checkout/put-back.js';
import { runRef } from '../../git/repository.js';
import type { Untouched } from '../../git/checkout/work-checkout.js';
import { readJson, writeJson } from '../../store/files.js';
import { openWork } from '../checkouts/open.js';
import type { Receipt } from './receipt.js';
import type { Workspace } from '../workspace.js';

/** Undoes what a reader did, and returns the warning, if any. `who` is null if it may be a person. */
export async function putBack(
  { work }: Workspace,
  before: Untouched,
  who: string | null,
  label: string,
): Promise<string[]> {
  const undone = await putBackFiles(work, before, label);
  if (!undone) return [];
  const deeds = [
    undone.files.length > 0 && `changed ${someOf(undone.files, 5)}`,
    undone.movedHead && 'moved HEAD',
  ];
  const kept = undone.copies.length > 0 ? `; a copy is at ${undone.copies.join(' and ')}` : '';
  const doer = who ? `${who} may only read, but` : 'This checkout takes no edits, but someone';
  return [`${doer} ${deeds.filter(Boolean).join(' and ')}. That was put back${kept}.`];
}

const editableFile = (workspace: Workspace, turn: number) =>
  workspace.path('editable', `${turn}.json`);

/** Tells a reader's turn that is under way from when a person may have edited the checkout. */
export async function allowEdits(
  workspace: Workspace,
  { turn, since }: { spec: RunSpec; turn: number; since: number },
): Promise<void> {
  const file = editableFile(workspace, turn);
  writeJson(file, Math.min(since, readJson<number>(file) ?? since));
}

/** Puts back only what changed before `since`: anything later may be a person's. */
async function keepLaterEdits(
  workspace: Workspace,
  { role, turn }: Pick<Receipt, 'role' | 'turn'>,
  before: Untouched,
  since: number,
) {
  const { work, repo, spec } = workspace;
  const label = `Edits made during turn ${turn}`;
  const later = await laterEdits(work, before, await work.untouched(label), since);
  await work.resetHead(spec.base.commit);
  const warnings: string[] = [];
  if (later.anyEarlier) {
    const ref = runRef(spec.id, 'later-edits');
    const checkpoint = await repo.checkpoint(ref, later.tree, before.checkpoint.commit, label);
    const kept = { ...before, checkpoint, ignored: later.ignored };
    warnings.push(...(await putBack(workspace, kept, `The ${role}`, `${turn}-${role}`)));
  }
  if (later.files.length > 0) {
    warnings.push(
      `${someOf(later.files, 5)} changed after a pause or a gate, before the turn under way had ended. Quintet cannot tell who made those edits, so they are kept, and judged like yours.`,
    );
  }
  return { checkpoint: await work.checkpoint(label), warnings };
}

/** Keeps what the implementer wrote, and puts back what any other role did. */
async function settleFiles(
  workspace: Workspace,
  { role, turn, ...receipt }: Receipt,
): Promise<{ checkpoint: Checkpoint; warnings: string[] }> {
  const { work } = workspace;
  if (accessOf(role) === 'read') {
    const before = known(receipt.before, 'checkpoint');
    const since = readJson<number>(editableFile(workspace, turn));
    if (since !== undefined) return keepLaterEdits(workspace, { role, turn }, before, since);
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
  // They hold nothing that the checkpoint lacks, unless a person made them, so nobody is told.
  await keepCommits(work);
  return { checkpoint: await work.checkpoint(`Turn ${turn}: ${role}`), warnings };
}

/** Ends a turn, with all that there is to say of the checkouts. */
export async function keepOrRevertEdits(workspace: Workspace, receipt: Receipt) {
  const { checkpoint, warnings } = await settleFiles(workspace, receipt);
  return { checkpoint, warnings: [...workspace.work.notices.take(), ...warnings] };
}

/** Saves the work checkout between turns, which shows whether a person has edited it. */
export async function checkpoint(workspace: Workspace, _input: { spec: RunSpec }) {
  await openWork(workspace);
  return workspace.work.checkpoint('Edits made at a gate');
}
