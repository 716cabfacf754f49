// The checks at the base commit. They run beside the first turns, unless they cannot run at all.
import { condition, patched } from '@temporalio/workflow';
import { known } from '../../domain/run/state.js';
import { someOf } from '../../domain/text.js';
import { describeCheck } from '../../domain/verdicts/verification.js';
import type { LiveRun } from '../runtime/live-run.js';

export function startBaseline(run: LiveRun): void {
  const { spec, state } = run;
  const project = known(state.project, 'project');
  if (state.baseline || project.checks.length === 0) return;
  const input = { spec, project, retries: state.checkRetries };
  run.baselineTaken = run
    .track('background', () => run.activities('Run the checks at the base').baseline(input))
    .then((baseline) => {
      state.baseline = baseline;
      const red = baseline.red.map(({ name }) => name);
      if (red.length > 0) run.note('info', `Already red at the base: ${someOf(red)}.`);
    })
    // Verification takes the baseline itself if it is missing, and fails the run if it cannot.
    .catch(() => {});
}

/** Asks a person before turns are paid for, when the baseline shows that a check cannot run. */
export async function requireRunnableChecks(run: LiveRun, patienceMs?: number): Promise<void> {
  const { spec, state } = run;
  // A sub-issue's lead has asked already.
  if (spec.parent || state.waivedChecks) return;
  const underWay = !state.baseline && known(state.project, 'project').checks.length > 0;
  if (patienceMs && underWay && patched('await-baseline')) {
    let taken = false;
    void run.baselineTaken.then(() => (taken = true));
    await condition(() => taken, patienceMs);
  }

  for (let unable; (unable = state.baseline?.unable)?.length;) {
    const { choice } = await run.gates.ask(
      'unverified',
      ['A check cannot run at the base commit.', ...unable.map(describeCheck)].join('\n'),
      { choices: ['retry', 'accept', 'abort'] },
    );
    if (choice === 'accept') {
      state.waivedChecks = unable.map(({ name }) => name);
      return;
    }
    state.checkRetries += 1;
    state.baseline = null;
    startBaseline(run);
    await run.baselineTaken;
  }
}
