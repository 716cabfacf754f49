import type { RunStatus } from '../run/status.js';
import type { Stage } from '../run/stage.js';
import type { Verifies } from '../run/verifying.js';

type Standing = Pick<RunStatus, 'state' | 'stage' | 'template' | 'follows'> & {
  verifies?: Pick<Verifies, 'review'>;
};

interface Step {
  stage: Stage;
  /** The run's own state at the step where it stands. */
  state: RunStatus['state'] | 'past' | 'ahead';
}

function roadOf({ stage, template, verifies, follows }: Standing, leads: boolean): Stage[] {
  if (stage === 'search' || stage === 'measure') return ['search', 'measure'];
  if (verifies) return verifies.review === undefined ? ['verify'] : ['verify', 'review'];
  if (template) return [stage === 'verify' ? stage : 'plan', 'investigate', 'report'];
  if (follows) {
    return [...(stage === 'plan' ? [stage] : []), 'implement', 'review', 'verify', 'commit'];
  }
  const work = leads && stage !== 'implement' ? 'delegate' : 'implement';
  return ['explore', 'plan', stage === 'delegate' ? stage : work, 'review', 'verify', 'commit'];
}

/** The road that this run takes, and how far along it is. */
export function stepsOf(run: Standing, leads: boolean): Step[] {
  const { state, stage } = run;
  const road = roadOf(run, leads);
  // Set-up comes before the road, and anything else after it.
  const found = stage === 'prepare' ? 0 : road.indexOf(stage);
  const at = found < 0 ? road.length - 1 : found;
  return road.map((each, index) => {
    if (state === 'done') return { stage: each, state };
    return index === at ? { stage, state } : { stage: each, state: index < at ? 'past' : 'ahead' };
  });
}
