import type { RunInput } from '../domain/state.js';
import type { RunStatus } from '../domain/status.js';
import { commit, hearThePerson, implement } from './building.js';
import { judge } from './judging.js';
import { conduct } from './lifecycle.js';
import { agreeOnPlan, explore, prepare, startBaseline } from './planning.js';
import { recover } from './setbacks.js';

/** A task, taken to a reviewed and verified commit. Agents propose; this decides. */
export function run(input: RunInput): Promise<RunStatus> {
  return conduct(input, async (run) => {
    await prepare(run);
    startBaseline(run);
    await explore(run);

    while (!run.state.result) {
      await agreeOnPlan(run);

      // One round. The first step that meets a setback ends it.
      const setback =
        (await implement(run)) ??
        (await judge(run)) ??
        (await hearThePerson(run)) ??
        (await commit(run));

      if (setback) await recover(run, setback);
    }
  });
}
