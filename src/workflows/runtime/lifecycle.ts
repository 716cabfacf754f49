// What surrounds the process: signals on the way in, and an orderly end however it goes.
import {
  ApplicationFailure,
  CancellationScope,
  defineQuery,
  isCancellation,
  rootCause,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { RunInput } from '../../domain/run/state.js';
import type { Ending, RunStatus } from '../../domain/run/status.js';
import { unreadMessages } from '../../domain/run/steering.js';
import { takeDecisions } from './decisions.js';
import { warnOfUndelivered } from './delivery.js';
import { keepsEdits } from './edits.js';
import { EndedByPerson } from './gates.js';
import { LiveRun } from './live-run.js';
import { STATE_QUERY } from '../signals.js';
import { announceEnd } from '../reporting/notifications.js';

function endingFor(error: unknown): Ending {
  if (error instanceof EndedByPerson) return error.ending;
  return isCancellation(error) ? 'cancelled' : 'failed';
}

const causeOf = (error: unknown) =>
  rootCause(error) ?? (error instanceof Error ? error.message : 'unknown');

async function wrapUp(run: LiveRun, ending: Pick<RunStatus, 'state' | 'error'>): Promise<void> {
  const { spec, state } = run;
  await run.idle();
  // Any other run says so in its result, or can still be resumed.
  const final = ending.state === 'done' || (ending.state === 'rejected' && !run.lead);
  if (final && !state.result) warnOfUndelivered(run);
  // No host ever took it, so none has anything of it.
  if (spec.fleet && !state.lease) return;
  // Before the tidying, which forgets the environment that these need.
  if (ending.state !== 'done') await run.reporter.finish(ending);
  await announceEnd(run, ending);
  try {
    const seats = state.panel?.seats.map(({ key }) => key) ?? [];
    const finished = state.result !== null || ending.state === 'done';
    const input = {
      spec,
      turn: state.turn,
      committed: finished,
      seats,
      takesWarnings: true as const,
    };
    const left = await run.activities('Save the work, and tidy up').wrapUp(input);
    if (left && 'role' in left) run.account(left, true);
    else for (const warning of left?.warnings ?? []) run.warn(warning);
    if (run.lead && !state.result) {
      await run.activities('Keep the state for a retry').shelve({
        spec,
        state,
        execution: workflowInfo().runId,
      });
    }
  } catch (error) {
    run.warn(`Tidying up failed: ${causeOf(error)}`);
  }
  run.lead?.report({ kind: 'ended', unread: unreadMessages(state) });
  await run.lead?.flush();
}

export async function withRunLifecycle(
  input: RunInput,
  process: (run: LiveRun) => Promise<void>,
): Promise<RunStatus> {
  const run = new LiveRun(input);
  takeDecisions(run);
  setHandler(defineQuery<RunInput>(STATE_QUERY), () => ({
    spec: input.spec,
    resumed: { state: run.state, execution: workflowInfo().runId },
  }));
  if (input.resumed) run.note('info', 'Resumed from the last checkpoint.');
  // Its commit will not be made again, and that is the step that looks for edits.
  if (run.state.current.committed && keepsEdits()) run.edits.expect();

  run.crew.publish(run.crew.members);
  run.lead?.report({ kind: 'started' });

  const scope = new CancellationScope();
  let thrown: { error: unknown } | undefined;
  await scope
    .run(async () => {
      await process(run);
      await run.crew.lastReports();
      await run.reporter.finish({ state: 'done', error: null });
    })
    .catch((error: unknown) => (thrown = { error }));
  run.closing = true;
  scope.cancel();

  const ending = thrown ? endingFor(thrown.error) : 'done';
  const failure = ending === 'failed' ? causeOf(thrown?.error) : null;
  await CancellationScope.nonCancellable(() => wrapUp(run, { state: ending, error: failure }));
  run.end(ending, failure);
  // The Temporal UI should tell the same story as the status.
  if (failure !== null) throw ApplicationFailure.nonRetryable(failure);
  if (isCancellation(thrown?.error)) throw thrown?.error;
  return run.status;
}
