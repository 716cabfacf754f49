// Moves a run to a new execution between two steps, before its history grows too long for Temporal.
import {
  allHandlersFinished,
  CancellationScope,
  condition,
  makeContinueAsNewFunc,
  workflowInfo,
} from '@temporalio/workflow';
import { pick } from '../../domain/pick.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunInput } from '../../domain/run/state.js';
import type { Step } from '../../domain/run/steps.js';
import { jsonBytes } from '../../domain/json.js';
import { isCurrent } from '../format-1.js';
import { memoEntriesOf } from '../team/child-runs.js';
import type { Runtime } from './runtime.js';

/** Temporal ends a workflow whose argument is over 2 MB. A message may yet come, and must fit too. */
const LARGEST_STATE_BYTES = 1_400_000;

export function shouldContinue(run: Runtime): boolean {
  const { spec, snapshot, baseline, backgroundSetup, childRuns } = run;
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  const isLong =
    continueAsNewSuggested || historyLength > (spec().limits.historyEvents ?? Infinity);
  // These may take long, and a later step comes after them.
  const mustWait = baseline.underWay || backgroundSetup.underWay || childRuns.delayed.size > 0;
  return (
    isLong && !mustWait && isCurrent() && jsonBytes([spec(), snapshot()]) < LARGEST_STATE_BYTES
  );
}

/** `spec` is the one that the run started with. */
export async function continueAt(
  step: Step | undefined,
  spec: RunSpec,
  run: Runtime,
): Promise<never> {
  const { pace, lead } = run;
  await run.reporter.stop();
  run.journal.changed();
  // A signal that comes during either wait may start more, so both must hold at once.
  for (let reports; !pace.idle || !allHandlersFinished() || reports !== lead?.flush();) {
    await (reports = lead?.flush());
    await condition(() => pace.idle && allHandlersFinished());
  }
  // The new execution would not know of it.
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;

  const { runId: execution, typedSearchAttributes } = workflowInfo();
  const memo = { status: run.status(), ...memoEntriesOf(run.childRuns.members) };
  return makeContinueAsNewFunc<(input: RunInput) => Promise<never>>({
    memo,
    typedSearchAttributes,
  })({
    spec,
    resumed: { state: run.snapshot(), execution },
    continued: {
      step,
      stage: run.journal.stage,
      paused: pace.paused,
      editsExpected: run.edits.expected,
      lead: lead ? pick(lead, ['standing', 'holdsPlace']) : undefined,
    },
  });
}
