import type { RunInput } from '../domain/state.js';
import type { RunStatus } from '../domain/status.js';
import { leads } from '../domain/team.js';
import { requireRunnableChecks, startBaseline } from './baseline.js';
import { commit } from './committing.js';
import { hearThePerson } from './conditions.js';
import { handIn } from './handing-in.js';
import { implement } from './implementing.js';
import { judge } from './judging.js';
import { delegate, followUp } from './leading.js';
import { conduct } from './lifecycle.js';
import { agreeOnPlan, explore, prepare } from './planning.js';
import { publish } from './publishing.js';
import { recover } from './setbacks.js';

/**
 * A task, taken to a reviewed and verified commit. Agents propose; this decides.
 * A run whose plan has sub-issues leads them, and each of those is this same workflow.
 */
export function run(input: RunInput): Promise<RunStatus> {
  return conduct(input, async (run) => {
    const patienceMs = await prepare(run);
    startBaseline(run);
    await requireRunnableChecks(run, patienceMs);
    await explore(run);

    while (!run.state.result) {
      await agreeOnPlan(run);
      await requireRunnableChecks(run);
      const leading = leads(run.state);

      // One round. The first step that meets a setback ends it.
      const setback =
        (await (leading ? delegate(run) : implement(run))) ??
        (await judge(run)) ??
        (await hearThePerson(run)) ??
        (await commit(run)) ??
        (await handIn(run));

      if (leading && setback && setback.kind !== 'sentBack') await followUp(run, setback);
      else if (setback) await recover(run, setback);
    }
    await publish(run);
  });
}
