// One arm's run on one task, from its repository to its score.
import {
  CancellationScope,
  ChildWorkflowFailure,
  executeChild,
  ParentClosePolicy,
  proxyActivities,
} from '@temporalio/workflow';
import type { Ended, EvalState } from '../../domain/eval/eval.js';
import {
  scoreOfEnding,
  startingFrom,
  type Trial,
  type TrialActivities,
  trialInput,
  trialResultOf,
} from '../../domain/eval/trials.js';
import type { RunInput } from '../../domain/run/state.js';
import { addUsage } from '../../domain/run/turns/usage.js';
import { USUAL } from '../runtime/calls/activities.js';
import { childOptionsFor } from '../runtime/start-run.js';
import { isSearchable } from '../runtime/status/visibility.js';
import { RUN_WORKFLOW } from '../signals.js';
import type { Uses } from '../stages/step.js';

type Run = Uses<'spec' | 'snapshot' | 'journal' | 'activities' | 'perform'>;

/** What it spent counts, however it ends, and also when the eval is cancelled meanwhile. */
async function toItsEnd(run: Run, state: EvalState, input: RunInput): Promise<Ended> {
  const { id } = input.spec;
  await run.perform(() =>
    executeChild(RUN_WORKFLOW, {
      ...childOptionsFor(input, isSearchable()),
      parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
    }).catch((error: unknown) => {
      if (!(error instanceof ChildWorkflowFailure)) throw error;
    }),
  );
  const reading = proxyActivities<TrialActivities>({ ...USUAL, summary: `Read ${id}` });
  const ended = await CancellationScope.nonCancellable(() => reading.endedTrial(id));
  state.usage = addUsage(state.usage, ended.usage);
  state.unconfined = [...new Set([...state.unconfined, ...ended.unconfined])];
  return ended;
}

async function take(run: Run, state: EvalState, trial: Trial) {
  const { spec, activities, perform } = run;
  const id = `${spec().id}.${++state.trials}`;
  const retire = () => activities(`Tidy up ${id}`).retireTrial({ spec: spec(), trial: id });
  try {
    const laid = await perform(() =>
      activities(`Make a repository for ${id}`).layTrial({
        spec: spec(),
        trial: id,
        commit: trial.task.commit,
      }),
    );
    const input = trialInput(spec(), trial, { ...laid, id, startedAt: new Date().toISOString() });
    run.journal.note('info', `Task ${trial.number}, ${trial.arm.name}: started as ${id}.`);
    const lease = run.snapshot().lease ?? undefined;
    return { id, base: laid.base, ended: await toItsEnd(run, state, { ...input, lease }) };
  } finally {
    await CancellationScope.nonCancellable(retire);
  }
}

export async function runTrial(run: Run, state: EvalState, trial: Trial): Promise<void> {
  const { task, number, arm } = trial;
  const taken = state.unscored ?? (await take(run, state, trial));
  const { id, base, ended } = taken;
  // A finished run is paid for, so an eval that is resumed from here only scores it.
  if (ended.state === 'done') state.unscored = taken;
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;

  const input = { spec: startingFrom(run.spec(), base), trial: id, commit: task.commit };
  const score =
    scoreOfEnding(trial, ended) ??
    (await run.perform(() =>
      run.activities(`Score ${id}`).scoreTrial({ ...input, made: ended.commit }),
    ));
  const result = trialResultOf(id, ended, score);
  task.results[arm.name] = result;
  state.unscored = undefined;
  state.stoppedByBudget = score.outcome === 'stopped';
  const why = result.why ? ` ${result.why}` : '';
  run.journal.note('handoff', `Task ${number}, ${arm.name}: ${result.outcome}.${why}`);
}
