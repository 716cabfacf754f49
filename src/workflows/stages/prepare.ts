// From a spec to a checkout in which the checks can run.
import type { Situation } from '../../domain/run/steps.js';
import { type CheckVerdict, describeCheck } from '../../domain/verdicts/verification.js';
import { hasPatch, isCurrent, skippingStages } from '../format-1.js';
import { keptAtOnce, type Outcome, type Uses } from './step.js';

export async function prepare(
  run: Uses<'spec' | 'journal' | 'activities' | 'perform' | 'baseline' | 'keep'>,
  { checkout }: Pick<Situation, 'checkout'>,
): Promise<Outcome> {
  const { journal } = run;
  const input = { spec: run.spec(), project: checkout.project };
  const made = await run.perform(() =>
    run.activities('Make the checkout, and set it up').prepare(input),
  );
  const { project, setupFailure: failure } = made;
  journal.record({ type: 'project', project });
  for (const warning of made.warnings ?? []) journal.warn(warning);

  const settled = !failure || input.spec.parent?.setupWaived;
  run.baseline.reset(
    Boolean(made.knownGreen) && hasPatch('known-green'),
    settled ? made.baselinePatienceMs : undefined,
  );
  const setup = failure ? 'waived' : 'done';
  if (settled) return keptAtOnce(run, { checkout: { ...checkout, project, setup } });
  journal.note('info', `Set-up failed: ${failure.command} (${failure.detail}).`);
  return { checkout: { ...checkout, project }, obstacle: { kind: 'setupFailed', failure } };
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
