// What surrounds the process: signals on the way in, and an orderly end however it goes.
import {
  ApplicationFailure,
  CancellationScope,
  condition,
  ContinueAsNew,
  defineQuery,
  isCancellation,
  rootCause,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { RunInput } from '../../domain/run/state.js';
import type { Ending, RunStatus } from '../../domain/run/status.js';
import { unreadMessages } from '../../domain/run/progress/steering.js';
import { isCurrent } from '../format-1.js';
import { announceEnd } from '../reporting/notifications.js';
import { STATE_QUERY } from '../signals.js';
import { takeSignals } from './person/decisions.js';
import { EndedByPerson } from './person/gates.js';
import type { Memo } from './status/memo.js';
import { createRuntime, type Runtime } from './runtime.js';

function endingFor(error: unknown): Ending {
  if (error instanceof EndedByPerson) return error.ending;
  return isCancellation(error) ? 'cancelled' : 'failed';
}

const causeOf = (error: unknown) =>
  rootCause(error) ?? (error instanceof Error ? error.message : 'unknown');

async function wrapUp(run: Runtime, ending: Pick<RunStatus, 'state' | 'error'>): Promise<void> {
  const { snapshot, journal, activities, lead } = run;
  const spec = run.spec();
  await condition(() => run.pace.idle);
  const { result, lease, panel, turn } = snapshot();
  // Any other run says so in its result, or can still be resumed.
  const final = ending.state === 'done' || (ending.state === 'rejected' && !lead);
  if (final && !result) run.steering.warnOfUndelivered();
  // No host ever took it, so none has anything of it.
  if (spec.fleet && !lease) return;
  // Before the tidying, which forgets the environment that these need.
  if (ending.state !== 'done') await run.reporter.finish(ending);
  await announceEnd(run, { ...run.status(), ...ending });
  try {
    const seats = panel?.seats.map(({ key }) => key) ?? [];
    const committed = result !== null || ending.state === 'done';
    const input = { spec, turn, committed, seats, takesWarnings: true as const };
    const left = await activities('Save the work, and tidy up').wrapUp(input);
    if (left && 'role' in left) run.turns.end(left, true);
    else for (const warning of left?.warnings ?? []) journal.warn(warning);
    if (lead && !result) {
      // The lead knows a sub-issue by the execution that it started.
      const execution = workflowInfo().firstExecutionRunId;
      await activities('Keep the state for a retry').shelve({ spec, state: snapshot(), execution });
    }
  } catch (error) {
    journal.warn(`Tidying up failed: ${causeOf(error)}`);
  }
  lead?.report({ kind: 'ended', unread: unreadMessages(run.steering.state) });
  await lead?.flush();
}

export async function withRunLifecycle(
  input: RunInput,
  memo: Memo,
  process: (run: Runtime) => Promise<void>,
): Promise<RunStatus> {
  const run = createRuntime(input, memo);
  takeSignals(run);
  setHandler(defineQuery<RunInput>(STATE_QUERY), () => ({
    spec: input.spec,
    resumed: { state: run.snapshot(), execution: workflowInfo().runId },
  }));
  if (!input.continued) {
    if (input.resumed) run.journal.note('info', 'Resumed from the last checkpoint.');
    // Its commit will not be made again, and that is the step that looks for edits.
    if (run.snapshot().current.committed) run.edits.expect();
    run.childRuns.publish(run.childRuns.members);
    run.lead?.report({ kind: 'started' });
  }

  const scope = new CancellationScope();
  let thrown: { error: unknown } | undefined;
  await scope
    .run(async () => {
      await process(run);
      await run.childRuns.lastReports();
      await run.reporter.finish({ state: 'done', error: null });
    })
    .catch((error: unknown) => (thrown = { error }));
  if (thrown?.error instanceof ContinueAsNew) throw thrown.error;
  run.pace.closing = true;
  scope.cancel();

  const state = thrown ? endingFor(thrown.error) : 'done';
  if (isCancellation(thrown?.error) && isCurrent()) {
    run.journal.note('decision', 'The run was cancelled.');
  }
  const error = state === 'failed' ? causeOf(thrown?.error) : null;
  await CancellationScope.nonCancellable(() => wrapUp(run, { state, error }));
  run.end({ state, error });
  // The Temporal UI should show the same outcome as the status.
  if (error !== null) throw ApplicationFailure.nonRetryable(error);
  if (isCancellation(thrown?.error)) throw thrown?.error;
  return run.status();
}
