// The activities of a pull request's watcher. They use no checkout, so any host with the repository may take them.
import { ApplicationFailure, Context } from '@temporalio/activity';
import { ApplicationFailureCategory } from '@temporalio/common';
import type { Client } from '@temporalio/client';
import type { Dependencies } from '../../activities/dependencies.js';
import { connectRun } from '../../activities/forge/forge-activity.js';
import { obstacleTo } from '../../activities/host/claim.js';
import { notify } from '../../activities/host/notify.js';
import type { WatcherActivities } from '../../activities/pulls/activities.js';
import { look } from '../../activities/pulls/look.js';
import { prepareCheck, prepareFollowUp, reportOn } from '../../activities/pulls/runs.js';
import type { Watching } from '../../activities/pulls/watching.js';
import {
  answer,
  describe,
  finishMerge,
  markReady,
  merge,
  rerun,
} from '../../activities/pulls/writes.js';
import { environmentOf } from '../../activities/run/environment.js';
import { QuintetError } from '../../domain/errors.js';
import type { Attempted, Trouble } from '../../domain/forge/forge.js';
import { dueReminder, type Move } from '../../domain/pulls/moves.js';
import { pauseBeforePoll } from '../../domain/pulls/polling.js';
import { restDuring, restsAlready, type WatchState } from '../../domain/pulls/state.js';
import { watchedIn } from '../../domain/pulls/watch.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { troubleOf } from '../../forge/errors.js';
import { ensureMirror } from '../../git/remote/mirror.js';
import { Repository } from '../../git/repository.js';
import { forgetWatcherEnvironment, loadWatcherEnvironment } from '../../store/watchers.js';
import { withHeartbeats, readRuns } from './branch-runs.js';

/** The run that began the watch is about to end. */
const FIRST_RUN_POLL_MS = 2000;

const category = ApplicationFailureCategory.BENIGN;

function troubleIn(error: unknown): Trouble {
  // Such as a call on Temporal while the server restarts.
  return { ...troubleOf(error), ...(!(error instanceof QuintetError) && { lasting: false }) };
}

/** An outage is waited out. A refusal opens a gate. */
function restAfterFailedPoll(
  { lasting, message }: Trouble,
  state: WatchState,
  onto?: string,
): Move {
  const text = `Quintet cannot look at the pull request. ${message}`;
  const rest = restDuring(state, text, onto);
  return { kind: 'rest', rest: lasting ? { ...rest, question: { about: 'blind', text } } : rest };
}

export function createWatcherActivities(deps: Dependencies, client: Client): WatcherActivities {
  const { home } = deps;
  const runs = readRuns(deps, client);

  function surroundings(given: RunSpec) {
    // Temporal then offers it again, to whichever worker asks next.
    const obstacle = obstacleTo(deps, given.repo);
    if (obstacle && given.repo.remote) {
      throw ApplicationFailure.create({ message: obstacle, category });
    }
    const shell = loadWatcherEnvironment(home, given.id) ?? deps.fallbackEnv;
    const environment = environmentOf(given, shell, deps.temporalEnv);
    return { ...environment, obstacle, signal: Context.current().cancellationSignal };
  }

  /** One at a time for each watcher: an attempt that the server has given up on may still be writing. */
  async function attempt<T>(spec: RunSpec, work: (watching: Watching) => Promise<T>) {
    const { obstacle, ...around } = surroundings(spec);
    const { ownEnv, redacted, signal } = around;
    const remoteRepo = new Repository(home.locate(spec.repo), ownEnv);
    async function connected(): Promise<Attempted<T>> {
      try {
        if (obstacle) {
          throw new QuintetError(obstacle, 'Start a worker that can reach the repository.');
        }
        if (spec.repo.remote) await ensureMirror(remoteRepo, spec.repo.remote.url);
        const run = await connectRun(spec, ownEnv, signal);
        return { value: await work({ ...run, ...around, remoteRepo, home, runs }) };
      } catch (error) {
        signal.throwIfAborted();
        return { trouble: redacted(troubleIn(error)) };
      }
    }
    return withHeartbeats(() => deps.locks.alone(`watcher ${spec.id}`, connected, signal));
  }

  const doing =
    <Input, Output>(work: (watching: Watching, input: Input) => Promise<Output>) =>
    (spec: RunSpec, input: Input) =>
      attempt(spec, (watching) => work(watching, input));

  return {
    /** With no news it fails, and Temporal's retry is the next poll. That adds nothing to the history. */
    async awaitPullMove(spec, state) {
      const { terms, forge } = watchedIn(spec);
      const seen = await attempt(spec, async (watching) => ({
        move: await finishMerge(watching, await look(watching, state)),
        pause: pauseBeforePoll(terms.pollMs, watching.forge.allowance?.(), Date.now()),
      }));
      const { move, pause } =
        'value' in seen
          ? seen.value
          : {
              move: restAfterFailedPoll(seen.trouble, state, forge.baseBranch ?? undefined),
              pause: Math.max(
                terms.pollMs,
                Date.parse(seen.trouble.retryAt ?? '') - Date.now() || 0,
              ),
            };
      if (move.kind !== 'rest' || !restsAlready(state, move.rest)) return move;
      const reminder = dueReminder(state, spec.notify?.remindMs ?? null, Date.now());
      if (reminder) return reminder;
      const isFirst = 'value' in seen && move.rest.run === spec.id;
      const nextRetryDelay = isFirst ? Math.min(pause, FIRST_RUN_POLL_MS) : pause;
      throw ApplicationFailure.create({ message: move.rest.text, category, nextRetryDelay });
    },
    reportOnPullRun: doing(reportOn),
    preparePullFollowUp: doing(prepareFollowUp),
    preparePullCheck: doing(prepareCheck),
    answerOnPull: doing(answer),
    describePull: doing(describe),
    rerunPullJob: doing(rerun),
    markPullReady: doing(markReady),
    mergePull: doing(merge),
    // A channel may take longer than the server waits for a heartbeat.
    notifyOfPull: (spec, notice) =>
      withHeartbeats(() => notify({ ...deps, ...surroundings(spec), spec }, { notice })),
    forgetPullWatcher: async (spec) => forgetWatcherEnvironment(home, spec.id),
  };
}
