// A step takes the services that it uses and the run's situation, and returns what it has changed.
import type { Obstacle, StepState } from '../../domain/run/steps.js';
import type { Runtime } from '../runtime/runtime.js';

export type Uses<Service extends keyof Runtime> = Pick<Runtime, Service>;

/** With an `obstacle`, the step did not reach its goal. */
export type Outcome = Partial<StepState> & { obstacle?: Obstacle };

/**
 * The run keeps an outcome one `await` after its step returns. The first release kept these at once,
 * and a report to the forge that ends in the same task must see them, or its history does not replay.
 */
export function keptAtOnce({ keep }: Uses<'keep'>, change: Partial<StepState>): Outcome {
  keep(change);
  return change;
}
