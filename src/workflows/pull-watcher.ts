import {
  CancellationScope,
  defineSignal,
  isCancellation,
  makeContinueAsNewFunc,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { type PullWatch, WATCH_MEMO } from '../domain/pulls/watch.js';
import { makeMove } from './pulls/moves.js';
import { Watcher } from './pulls/watcher.js';
import { type Signals, STOP_WATCHING_SIGNAL } from './signals.js';

/** Enough for about forty moves. Polls that find nothing add no event. */
const HISTORY_EVENTS = 500;

/**
 * One pull request, until it is merged or closed. An activity polls the forge and names the next
 * move, by the rules in domain/pulls/moves.ts. This makes that move, and remembers it.
 */
export async function pullWatcher(input: PullWatch): Promise<void> {
  const watcher = new Watcher(input);
  setHandler(defineSignal<[Signals['answerGate']?]>('answerGate'), (it) => watcher.answer(it), {
    description: 'Answer the open gate: {"gate": "watch-1", "choice": "continue"}',
  });
  setHandler(defineSignal(STOP_WATCHING_SIGNAL), () => watcher.stop(), {
    description: 'Stop watching, and leave the pull request as it is',
  });

  const limit = input.spec.limits.historyEvents ?? HISTORY_EVENTS;
  try {
    while (!watcher.ending) {
      const move = await watcher.awaitMove();
      if (move && !watcher.ending) await makeMove(watcher, move);
      const { continueAsNewSuggested, historyLength, typedSearchAttributes } = workflowInfo();
      if (watcher.ending || !(continueAsNewSuggested || historyLength > limit)) continue;
      const options = { memo: { [WATCH_MEMO]: watcher.published }, typedSearchAttributes };
      return makeContinueAsNewFunc<typeof pullWatcher>(options)({ ...input, state: watcher.state });
    }
  } catch (error) {
    if (!isCancellation(error)) throw error;
    watcher.stop();
  }
  await CancellationScope.nonCancellable(() => watcher.finish());
}
