// From a spec to a checkout in which the checks can run.
import type { Prepared, PrepareInput } from '../../activities/checkouts/prepare.js';
import type { CheckoutState } from '../../domain/run/checkout.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { Situation } from '../../domain/run/steps.js';
import { QUICK_FAILURE_MS } from '../../domain/verdicts/baseline.js';
import { type CheckVerdict, describeCheck } from '../../domain/verdicts/verification.js';
import { hasPatch, isCurrent, skippingStages } from '../format-1.js';
import { keptAtOnce, type Outcome, type Uses } from './step.js';

type Run = Uses<
  'spec' | 'journal' | 'activities' | 'perform' | 'baseline' | 'backgroundSetup' | 'keep'
>;
type Now = Pick<Situation, 'checkout' | 'planning'>;

/** Undefined for a run that waits for its set-up and the first of its checks. */
function firstTurnOf({ recipe, panel }: RunSpec, { plan }: Now['planning']): PrepareInput['next'] {
  // A lead with a graph is about to start many turns, and asks for all of them.
  if (!recipe?.startsAtOnce || panel || plan?.subIssues.length) return undefined;
  return plan || recipe.plan ? 'writer' : 'readers';
}

/** Whether the run can go on without asking. */
const isSettled = ({ parent }: RunSpec, { setupFailure }: Prepared) =>
  !setupFailure || Boolean(parent?.setupWaived);

function outcomeOf(run: Run, checkout: CheckoutState, made: Prepared): Outcome {
  const { project, setupFailure: failure } = made;
  if (!failure || isSettled(run.spec(), made)) {
    const setup = made.deferred ?? (failure ? 'waived' : 'done');
    return keptAtOnce(run, { checkout: { ...checkout, project, setup } });
  }
  run.journal.note('info', `Set-up failed: ${failure.command} (${failure.detail}).`);
  return {
    checkout: { ...checkout, project, setup: 'pending' },
    obstacle: { kind: 'setupFailed', failure },
  };
}

export async function prepare(run: Run, { checkout, planning }: Now): Promise<Outcome> {
  const { journal } = run;
  const spec = run.spec();
  const input = { spec, project: checkout.project, next: firstTurnOf(spec, planning) };
  const made = await run.perform(() =>
    run.activities('Make the checkout, and set it up').prepare(input),
  );
  const { project } = made;
  journal.record({ type: 'project', project });
  for (const warning of made.warnings ?? []) journal.warn(warning);

  // An attempt has its run's baseline.
  if (!spec.attempt) {
    run.baseline.reset(
      Boolean(made.knownGreen) && hasPatch('known-green'),
      isSettled(spec, made) ? made.baselinePatienceMs : undefined,
    );
  }
  if (made.deferred === 'beside') run.backgroundSetup.start(project);
  return outcomeOf(run, checkout, made);
}

/** Catches up on what the explorer and the planner did not wait for, before anyone approves their plan. */
export async function finishPreparing(run: Run, { checkout }: Now): Promise<Outcome> {
  const { project } = checkout;
  if (project?.setup.length) {
    const input = { spec: run.spec(), project };
    const made =
      (await run.backgroundSetup.takeResult()) ??
      (await run.perform(() => run.activities('Set up the checkout').prepare(input)));
    const outcome = outcomeOf(run, checkout, made);
    if (outcome.obstacle) return outcome;
    run.baseline.start();
    await run.baseline.requireRunnableChecksSoon(made.baselinePatienceMs);
    return outcome;
  }
  await run.baseline.requireRunnableChecksSoon(QUICK_FAILURE_MS);
  return { checkout: { ...checkout, setup: 'done' } };
}

export async function askAboutSetup(
  { gates }: Uses<'gates'>,
  { checkout }: Pick<Situation, 'checkout'>,
  { failure }: { failure: CheckVerdict },
): Promise<Outcome> {
  const { choice } = await gates.ask(
    'unverified',
    `The project cannot be set up at the base commit, so no check can run.\n${describeCheck(failure)}`,
    { choices: ['retry', 'accept', 'abort'] },
  );
  return choice === 'accept' ? { checkout: { ...checkout, setup: 'waived' } } : {};
}

export function takeBaseline(
  { baseline }: Uses<'baseline'>,
  now: Situation,
): Outcome | Promise<Outcome> {
  baseline.start();
  return isCurrent() ? baseline.requireRunnableChecks().then(() => ({})) : skippingStages(now);
}
