// When the base's results show that the sandbox is in the way.
import { idsOf, isGreen } from '../verdicts/baseline.js';
import type { CheckRun } from '../verdicts/check.js';

export function mayBeHindered(run: CheckRun): boolean {
  // A linter's own complaints account for its exit code.
  if (!run.denials?.length) return !isGreen(run) && !run.problems?.length;
  // Tests often skip themselves when they cannot reach something.
  return !isGreen(run) || idsOf(run, 'skipped').size > 0;
}

/** Whether `one` gets further than `other`, which is the same command on the same commit. */
export function getsFurther(one: CheckRun, other: CheckRun): boolean {
  if (isGreen(one) && !isGreen(other)) return true;
  return idsOf(one, 'passed').size > idsOf(other, 'passed').size;
}
