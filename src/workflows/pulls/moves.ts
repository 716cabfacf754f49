// How a watcher makes each move. One that meets an outage is simply due again at the next look.
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import type { Prepared } from '../../activities/pulls/runs.js';
import type { Attempted } from '../../domain/forge/forge.js';
import type { Move } from '../../domain/pulls/moves.js';
import {
  afterRefusal,
  afterRest,
  afterRun,
  afterStart,
  KEYS,
  type WatchState,
  withHandled,
  withWarning,
} from '../../domain/pulls/state.js';
import { watchedIn } from '../../domain/pulls/watch.js';
import { startRun } from '../runtime/start-run.js';
import { isSearchable } from '../runtime/status/visibility.js';
import type { Watcher } from './watcher.js';

interface Changes<T> {
  made: (state: WatchState, value: T) => WatchState;
  refused: (state: WatchState, message: string) => WatchState;
}

async function applyOutcome<T>(watcher: Watcher, call: Promise<Attempted<T>>, changes: Changes<T>) {
  const outcome = await call;
  if ('trouble' in outcome && !outcome.trouble.lasting) {
    await watcher.waitOutOutage(outcome.trouble);
    return undefined;
  }
  watcher.failures = 0;
  if ('trouble' in outcome) {
    watcher.change((state) => changes.refused(state, outcome.trouble.message));
    return undefined;
  }
  watcher.change((state) => changes.made(state, outcome.value));
  return outcome.value;
}

/** For a write that the watch can do without. */
const orWarn = (what: string, made: (state: WatchState) => WatchState): Changes<unknown> => ({
  made,
  refused: (state, message) => withWarning(made(state), `Quintet could not ${what}. ${message}`),
});

const holding = (what: string) => (state: WatchState, message: string) => ({
  ...state,
  trouble: `Quintet could not ${what}. ${message}`,
});

async function start(watcher: Watcher, preparing: Promise<Attempted<Prepared>>): Promise<void> {
  const prepared = await applyOutcome(watcher, preparing, {
    made: (state, { moot }) => withHandled(state, moot),
    refused: holding('start a run'),
  });
  if (!prepared?.run || watcher.ending) return;
  const { spec, work } = prepared.run;
  try {
    await startRun({ spec }, isSearchable());
    watcher.change((state) => afterStart(state, spec.id, work));
  } catch (error) {
    // A person's follow-up has taken the id, and goes first.
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

async function rerun(watcher: Watcher, move: Move & { kind: 'rerun' }): Promise<void> {
  const { head, job } = move;
  const outcome = await watcher.activities('Rerun a job').rerunPullJob(watcher.spec, move);
  // Once, even if its answer was lost.
  watcher.change((state) => withHandled(state, [KEYS.rerun(head, job.name)]));
  watcher.change((state) =>
    'value' in outcome
      ? withHandled(state, [KEYS.superseded(job.id)])
      : withWarning(state, `Quintet could not rerun a job. ${outcome.trouble.message}`),
  );
}

export async function makeMove(watcher: Watcher, move: Move): Promise<unknown> {
  const { spec, state: before } = watcher;
  const on = (summary: string) => watcher.activities(summary);
  switch (move.kind) {
    case 'rest':
      watcher.change((state) => afterRest(state, move.rest, Date.now()));
      return watcher.state.gate === before.gate ? undefined : watcher.announceGate('gate');
    case 'remind':
      watcher.change((state) => withHandled(state, move.keys));
      return watcher.announceGate('reminder');
    case 'note':
      return watcher.change((state) => withHandled(state, move.keys));
    case 'join':
      return applyOutcome(watcher, on(`Read ${move.run}`).reportOnPullRun(spec, move), {
        made: (state, report) => withHandled(afterRun(state, report), move.keys),
        refused: (state, why) => withHandled(holding(`read ${move.run}`)(state, why), move.keys),
      });
    case 'answer':
      return applyOutcome(
        watcher,
        on(`Answer for ${move.run}`).answerOnPull(spec, move),
        orWarn('answer on the pull request', (state) => ({ ...state, owed: undefined })),
      );
    case 'describe':
      return applyOutcome(
        watcher,
        on('Update the description').describePull(spec, move),
        orWarn('update the description', (state) => withHandled(state, move.keys)),
      );
    case 'rerun':
      return rerun(watcher, move);
    case 'followUp': {
      const input = { state: before, work: move.work };
      return start(watcher, on('Prepare a follow-up').preparePullFollowUp(spec, input));
    }
    case 'check': {
      const checks = before.counts.checks + 1;
      watcher.change((state) => ({ ...state, counts: { ...state.counts, checks } }));
      const input = { id: `${spec.id}-v${checks}`, head: move.head };
      return start(watcher, on('Prepare a check of the head').preparePullCheck(spec, input));
    }
    case 'markReady': {
      const marked = (state: WatchState) => withHandled(state, move.keys);
      return applyOutcome(watcher, on('Mark it ready').markPullReady(spec, { state: before }), {
        ...orWarn('mark it as ready', marked),
        made: (state, isMarked) => (isMarked ? marked(state) : state),
      });
    }
    case 'merge':
      return applyOutcome(watcher, on('Merge').mergePull(spec, { state: before }), {
        made: (state) => state,
        refused: (state, why) =>
          afterRefusal(
            state,
            { head: move.head, text: `The merge was refused, and will be tried again. ${why}` },
            { pollMs: watchedIn(spec).terms.pollMs, now: Date.now() },
          ),
      });
    case 'end': {
      const { onto, mergedAs } = move;
      watcher.ending = mergedAs
        ? { state: 'merged', onto, commit: mergedAs }
        : { state: 'closed', onto };
      return undefined;
    }
  }
}
