// What becomes of the work checkout's files after a turn, and between turns.
import { accessOf } from '../../domain/run/turns/role.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { known } from '../../domain/errors.js';
import { someOf } from '../../domain/text.js';
import { laterEdits } from '../../git/checkout/later-edits.js';
import { keepCommits } from '../../git/checkout/kept-refs.js';
import { putBack } from '../../git/checkout/put-back.js';
import { runRef } from '../../git/repository.js';
import type { Untouched, WorkCheckout } from '../../git/checkout/work-checkout.js';
import { readJson, writeJson } from '../../store/files.js';
import { endedSetup } from '../checkouts/beside-readers.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openWork } from '../checkouts/open.js';
import type { Receipt } from './receipt.js';
import { runFile, type RunFiles } from '../run/files.js';

type EditDeps = RunFiles & { work: WorkCheckout };

/** Undoes what a reader did, and returns the warning, if any. `who` is null if it may be a person. */
export async function revertEdits(
  work: WorkCheckout,
  before: Untouched,
  who: string | null,
  label: string,
): Promise<string[]> {
  const undone = await putBack(work, before, label);
  if (!undone) return [];
  const done = [
    undone.files.length > 0 && `changed ${someOf(undone.files, 5)}`,
    undone.movedHead && 'moved HEAD',
  ];
  const kept = undone.copies.length > 0 ? `; a copy is at ${undone.copies.join(' and ')}` : '';
  const subject = who ? `${who} may only read, but` : 'This checkout takes no edits, but someone';
  return [`${subject} ${done.filter(Boolean).join(' and ')}. That was put back${kept}.`];
}

const editableFile = (deps: RunFiles, turn: number) => runFile(deps, 'editable', `${turn}.json`);

/** Tells a reader's turn that is under way from when a person may have edited the checkout. */
export async function allowEdits(deps: RunFiles, { turn, since }: { turn: number; since: number }) {
  const file = editableFile(deps, turn);
  writeJson(file, Math.min(since, readJson<number>(file) ?? since));
}

/** Puts back only what changed before `since`: anything later may be a person's. */
async function keepLaterEdits(
  deps: EditDeps,
  { role, turn }: Pick<Receipt, 'role' | 'turn'>,
  before: Untouched,
  since: number,
) {
  const { work, spec } = deps;
  const label = `Edits made during turn ${turn}`;
  const later = await laterEdits(work, before, await work.untouched(label), since);
  await work.resetHead(spec.base.commit);
  const warnings: string[] = [];
  if (later.anyEarlier) {
    const ref = runRef(spec.id, 'later-edits');
    const checkpoint = await work.repo.checkpoint(ref, later.tree, before.checkpoint.commit, label);
    const kept = { ...before, checkpoint, ignored: later.ignored };
    warnings.push(...(await revertEdits(work, kept, `The ${role}`, `${turn}-${role}`)));
  }
  if (later.files.length > 0) {
    warnings.push(
      `${someOf(later.files, 5)} changed after a pause or a gate, before the turn under way had ended. Quintet cannot tell who made those edits, so they are kept, and judged like yours.`,
    );
  }
  return { checkpoint: await work.checkpoint(label), warnings };
}

/** Keeps what the implementer wrote, and puts back what any other role did. */
async function endTurn(
  deps: EditDeps,
  { role, turn, ...receipt }: Receipt,
): Promise<{ checkpoint: Checkpoint; warnings: string[] }> {
  const { work } = deps;
  if (accessOf(role) === 'read') {
    const found = known(receipt.before, 'checkpoint');
    const before = receipt.besideSetup ? endedSetup(deps)?.left : found;
    // The set-up is still at work, and the sandbox has kept this role from writing.
    if (!before) return { checkpoint: found.checkpoint, warnings: [] };
    const since = readJson<number>(editableFile(deps, turn));
    if (since !== undefined) return keepLaterEdits(deps, { role, turn }, before, since);
    return {
      checkpoint: before.checkpoint,
      warnings: await revertEdits(work, before, `The ${role}`, `${turn}-${role}`),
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

/** The warnings include the checkouts' notices. */
export async function keepOrRevertEdits(deps: EditDeps, receipt: Receipt) {
  const { checkpoint, warnings } = await endTurn(deps, receipt);
  return { checkpoint, warnings: [...deps.work.notices.take(), ...warnings] };
}

/** Saves the work checkout between turns, which shows whether a person has edited it. */
export async function checkpoint(deps: CheckoutDeps) {
  await openWork(deps);
  return deps.work.checkpoint('Edits made at a gate');
}
