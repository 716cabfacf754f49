import type { RunStatus } from '../run/status.js';
import type { Stage } from '../run/stage.js';

type Standing = Pick<RunStatus, 'state' | 'stage' | 'template'>;

interface Step {
  stage: Stage;
  /** The run's own state at the step where it stands. */
  state: RunStatus['state'] | 'past' | 'ahead';
}

/** The road that this run takes, and how far along it is. */
export function stepsOf({ state, stage, template }: Standing, leads: boolean): Step[] {
  const work = leads && stage !== 'implement' ? 'delegate' : 'implement';
  const road: Stage[] = template
    ? ['plan', 'investigate', 'report']
    : ['explore', 'plan', stage === 'delegate' ? stage : work, 'review', 'verify', 'commit'];
  // Set-up comes before the road, and anything else after it.
  const found = stage === 'prepare' ? 0 : road.indexOf(stage);
  const at = found < 0 ? road.length - 1 : found;
  return road.map((each, index) => {
    if (state === 'done') return { stage: each, state };
    return index === at ? { stage, state } : { stage: each, state: index < at ? 'past' : 'ahead' };
  });
}
