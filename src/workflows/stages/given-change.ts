// Judges a change that the run was given, and did not make.
import { known } from '../../domain/errors.js';
import { recipeOf } from '../../domain/run/recipe.js';
import { withCurrent } from '../../domain/run/progress/rounds.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { NOTHING_TESTED } from '../../domain/run/verifying.js';
import { judge } from './judge.js';
import type { JudgeServices } from './judges.js';
import type { Uses } from './step.js';

type Run = JudgeServices & Uses<'journal' | 'keep'>;

/** A panel's own base is the end of the change, and the judges need its start. */
const fromItsStart = (spec: RunSpec): RunSpec => ({
  ...spec,
  base: known(spec.verify, 'change').base,
});

/** Finds the checks as the base has them, and makes the change the one round's candidate. */
export async function inspectChange(run: Run): Promise<void> {
  const { checkout, rounds } = run.progress();
  if (checkout.change) return;
  const spec = fromItsStart(run.spec());
  const { candidate } = known(spec.verify, 'change');
  const { project, change, knownGreen } = await run.perform(() =>
    run.activities('Make the checkout, and find the checks').inspect({ spec, candidate }),
  );
  run.journal.record({ type: 'project', project });
  run.baseline.reset(knownGreen);
  run.keep({
    checkout: { ...checkout, project, change },
    rounds: { ...withCurrent(rounds, { candidate }), round: 1 },
  });
}

/** No later round will come, so each group of judges runs even if an earlier one failed. */
export async function judgeChange(run: Run): Promise<void> {
  const judging = { ...run, spec: () => fromItsStart(run.spec()) };
  const recipe = recipeOf(run.spec());
  for (const group of recipe.judges) {
    await judge(judging, { ...run.progress(), recipe: { ...recipe, judges: [group] } });
  }
  const untested = run.progress().rounds.current.verification?.checks.length === 0;
  if (untested && !run.journal.warnings.includes(NOTHING_TESTED)) run.journal.warn(NOTHING_TESTED);
}
