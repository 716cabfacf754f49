import type { RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { leads } from '../domain/team/team.js';
import { requireRunnableChecks, startBaseline } from './stages/baseline.js';
import { commit } from './stages/commit.js';
import { awaitMessagesAndStopConditions } from './stages/stop-conditions.js';
import { handIn } from './team/hand-in.js';
import { implement } from './stages/implement.js';
import { judge } from './stages/judge.js';
import { delegate, followUp } from './team/lead.js';
import { withRunLifecycle } from './runtime/lifecycle.js';
import { agreeOnPlan, explore, prepare } from './stages/plan.js';
import { publish } from './reporting/publish.js';
import { recover } from './stages/recover.js';

/**
 * A task, taken to a reviewed and verified commit. Agents propose; this decides.
 * A run whose plan has sub-issues leads them, and each of those is this same workflow.
 */
export function run(input: RunInput): Promise<RunStatus> {
  return withRunLifecycle(input, async (run) => {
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
        (await awaitMessagesAndStopConditions(run)) ??
        (await commit(run)) ??
        (await handIn(run));

      if (leading && setback && setback.kind !== 'sentBack') await followUp(run, setback);
      else if (setback) await recover(run, setback);
    }
    await publish(run);
  });
}
