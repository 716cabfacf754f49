// Rules for telling whether the sandbox makes a check fail or skip tests at the base.
import { idsOf, isGreen } from '../verdicts/baseline.js';
import type { CheckRun } from '../verdicts/check.js';

export function mayBeHindered(run: CheckRun): boolean {
  // Tests often skip themselves, with no word, when they cannot reach something.
  if (idsOf(run, 'skipped').size > 0) return true;
  // A linter's own complaints account for its exit code.
  return !isGreen(run) && (!!run.denials?.length || !run.problems?.length);
}

/** Whether `one` gets further than `other`, which is the same command on the same commit. */
export function getsFurther(one: CheckRun, other: CheckRun): boolean {
  if (isGreen(one) && !isGreen(other)) return true;
  return idsOf(one, 'passed').size > idsOf(other, 'passed').size;
}
