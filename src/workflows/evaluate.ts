import { ApplicationFailure } from '@temporalio/workflow';
import { known } from '../domain/errors.js';
import { nextTrial } from '../domain/eval/trials.js';
import { costQuestion } from '../domain/eval/words.js';
import type { RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { searchOn } from './eval/search.js';
import { runTrial } from './eval/trial.js';
import { continueAt, shouldContinue } from './runtime/continuation.js';
import { withRunLifecycle } from './runtime/lifecycle.js';
import type { Memo } from './runtime/status/memo.js';

const NO_TASK =
  'No past commit could be made a task. The status says why each was passed over, and `quintet logs` has what the tests printed.';

/** Past commits, taken to a measure of the person's agents. Each arm's try at a task is a run. */
export function evaluate(input: RunInput, memo: Memo): Promise<RunStatus> {
  return withRunLifecycle(input, memo, async (run) => {
    const { journal, gates } = run;
    const spec = known(input.spec.eval, 'eval');
    const state = known(run.snapshot().eval, 'eval');
    const keepHistoryShort = () =>
      shouldContinue(run) ? continueAt(undefined, input.spec, run) : Promise.resolve();

    while (!state.search.ended) {
      journal.stage = 'search';
      await searchOn(run, spec, state);
      await keepHistoryShort();
    }
    if (state.tasks.length === 0) throw ApplicationFailure.nonRetryable(NO_TASK);

    journal.stage = 'measure';
    if (!state.approved) {
      const question = costQuestion(spec, state.tasks.length);
      if (input.spec.approveFirstPlan) journal.note('info', question);
      else await gates.ask('eval', question);
      state.approved = true;
    }

    for (let trial; (trial = nextTrial(spec, state));) {
      if (trial === 'over budget') state.stoppedByBudget = true;
      else await runTrial(run, state, trial);
      await keepHistoryShort();
    }
  });
}
