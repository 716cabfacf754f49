import type { RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { withRunLifecycle } from './runtime/lifecycle.js';
import type { Memo } from './runtime/status/memo.js';
import { inspectChange, judgeChange } from './stages/given-change.js';
import { forgeOf } from '../domain/forge/forge.js';
import { startWatcher } from './pulls/hand-over.js';

/**
 * A change that was made elsewhere, taken to verdicts: the judging stage with no run before it.
 * Whatever the judges say, it asks nobody, and makes no commit.
 */
export function verify(input: RunInput, memo: Memo): Promise<RunStatus> {
  return withRunLifecycle(input, memo, async (run) => {
    await inspectChange(run);
    run.baseline.start();
    await judgeChange(run);
    if (forgeOf(input.spec)?.watch) await startWatcher(run);
  });
}
