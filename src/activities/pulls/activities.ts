import type { Attempted } from '../../domain/forge/forge.js';
import type { Move } from '../../domain/pulls/moves.js';
import type { WatchState } from '../../domain/pulls/state.js';
import type { Notice } from '../../domain/render/notice.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type * as runs from './runs.js';
import type * as writes from './writes.js';

type Activity<Work extends (watching: never, input: never) => Promise<unknown>> = (
  spec: RunSpec,
  input: Parameters<Work>[1],
) => Promise<Attempted<Awaited<ReturnType<Work>>>>;

/** The activities of a pull request's watcher. The keys are names in histories, so none can change. */
export interface WatcherActivities {
  /** Polls until there is something to do, or something new to say. */
  awaitPullMove: (spec: RunSpec, state: WatchState) => Promise<Move>;
  reportOnPullRun: Activity<typeof runs.reportOn>;
  preparePullFollowUp: Activity<typeof runs.prepareFollowUp>;
  preparePullCheck: Activity<typeof runs.prepareCheck>;
  answerOnPull: Activity<typeof writes.answer>;
  describePull: Activity<typeof writes.describe>;
  rerunPullJob: Activity<typeof writes.rerun>;
  markPullReady: Activity<typeof writes.markReady>;
  mergePull: Activity<typeof writes.merge>;
  /** Returns a warning for each channel that failed. */
  notifyOfPull: (spec: RunSpec, notice: Notice) => Promise<string[]>;
  forgetPullWatcher: (spec: RunSpec) => Promise<void>;
}
