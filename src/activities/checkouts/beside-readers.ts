// How the set-up shares the work checkout with the explorer and the planner. Until it ends, only
// the set-up takes snapshots and undoes edits there. It then notes how it left the files, and the
// readers' turns go on from that note.
import { rmSync } from 'node:fs';
import { missingFor } from '../../checks/missing.js';
import type { Deferral, Project } from '../../domain/run/checkout.js';
import type { Untouched } from '../../git/checkout/work-checkout.js';
import { readJson, writeJson } from '../../store/files.js';
import { runFile, type RunFiles } from '../run/files.js';
import type { CheckoutDeps } from './checkout-deps.js';
import { environmentIn } from './tools.js';

interface EndedSetup<Result> {
  left: Untouched;
  result: Result;
}

const noteFile = (deps: RunFiles) => runFile(deps, 'ended-setup.json');

export const endedSetup = <Result>(deps: RunFiles) => readJson<EndedSetup<Result>>(noteFile(deps));

export const forgetEndedSetup = (deps: RunFiles) => rmSync(noteFile(deps), { force: true });

export async function noteEndedSetup<Result>(deps: CheckoutDeps, result: Result): Promise<Result> {
  const { work } = deps;
  // No snapshot, which would take the stand-in files of a reader's sandbox.
  const [checkpoint, { ignored }] = await Promise.all([work.lastCheckpoint(), work.index.status()]);
  const left = { checkpoint, ignored };
  writeJson(noteFile(deps), { left, result } satisfies EndedSetup<Result>);
  return result;
}

/** Undefined when the set-up may well end at a gate, which should come before any turn is paid for. */
export async function deferralOf(deps: CheckoutDeps, { setup }: Project) {
  const { spec, sandbox, work } = deps;
  const [first] = setup;
  if (spec.sandbox?.mode === 'required') return undefined;
  // Without `-m`, asking starts nothing.
  const program = first && { ...first, run: first.run.replace(/\s-m\s.*/s, '') };
  if (program && (await missingFor(program, work.dir, environmentIn(deps, work, program.dir)))) {
    return undefined;
  }
  const readers = [spec.roles.explorer, spec.roles.planner];
  const confined = await Promise.all(readers.map(({ agent }) => sandbox.confines(agent)));
  // The next host may have no sandbox.
  const mayMove = Boolean(spec.repo.remote?.checkpoints);
  return (first && confined.every(Boolean) && !mayMove ? 'beside' : 'after') satisfies Deferral;
}
