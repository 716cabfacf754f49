// Single runs, graphs and panels, with agents that misbehave.
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { until } from '../../harness/patience.js';
import { writeFiles } from '../../harness/setting.js';
import { deliver } from './person.js';
import { playRun, turnsIn } from './play.js';
import { PROMISES } from './promises.js';
import { scenarioOf } from './scenarios.js';

export const runs = {
  play: (trial) => playRun(trial, scenarioOf(trial, { kinds: ['single', 'graph', 'panel'] })),
  promises: PROMISES,
  summary: turnsIn,
  sabotage: {
    /** Someone who is not the person approves the plan. */
    gate: {
      moment: 'planner-answered',
      act: ({ trial, id }) =>
        deliver(trial.setting, { runId: id, name: 'approvePlan', argument: { revision: 1 } }),
    },
    /** The worker forgets a turn that it has heard the end of, and dies. */
    receipts: {
      moment: 'implementer-answered',
      async act({ trial: { setting, signal }, id }) {
        const folder = path.join(setting.home, 'runs', id);
        const log = () => readFileSync(path.join(folder, 'log.jsonl'), 'utf8');
        await until('the worker has heard', () => /"implementer".*finished/.test(log()), signal);
        rmSync(path.join(folder, 'turns'), { recursive: true });
      },
    },
    /** Something edits the user's files. */
    checkout: {
      moment: 'implementer-working',
      act: ({ repo }) => writeFiles(repo.dir, { 'draft.md': 'Overwritten\n' }),
    },
  },
};
