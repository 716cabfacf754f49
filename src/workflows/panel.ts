import type { RunInput } from '../domain/run/state.js';
import type { RunStatus } from '../domain/run/status.js';
import { withRunLifecycle } from './runtime/lifecycle.js';
import type { Memo } from './runtime/status/memo.js';
import { inspectChange, judgeChange } from './stages/given-change.js';
import { askAboutSetup, prepare } from './stages/prepare.js';
import { answerMail, assign, everyone, tidy } from './team/panel-steps.js';
import { leadTurn, panelOf } from './team/panel-turns.js';

/** A question, taken by several agents at once to a report. It changes nothing in the repository. */
export function panel(input: RunInput, memo: Memo): Promise<RunStatus> {
  return withRunLifecycle(input, memo, async (run) => {
    const { journal, activities } = run;
    const team = panelOf(run);
    if (input.spec.verify) {
      await inspectChange(run);
      await judgeChange(run);
    }
    while (run.progress().checkout.setup === 'pending') {
      const { obstacle, ...change } = await prepare(run, run.progress());
      run.keep(change);
      if (obstacle?.kind === 'setupFailed') {
        run.keep(await askAboutSetup(run, run.progress(), obstacle));
      }
    }
    await assign(run);

    journal.stage = 'investigate';
    await everyone(run, 'work');
    if (input.spec.panel?.template === 'debug' && team.seats.length > 1) {
      await everyone(run, 'challenge');
    }
    await answerMail(run);

    journal.stage = 'report';
    while (!team.conclusion) {
      const conclusion = await leadTurn(run, activities('Conclude').conclude);
      if (!run.steering.owesDelivery) team.conclusion = conclusion;
    }
    await tidy(run);
    const concluded = { spec: run.spec(), state: { panel: team } };
    const report = await run.perform(() => activities('Write the report').report(concluded));
    journal.record({ type: 'report', report });
    journal.note('handoff', 'The report is written.');
  });
}
