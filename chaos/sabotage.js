// Ways to break a promise on purpose, to show that the crash test can fail. Each is done at a moment.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import pWaitFor from 'p-wait-for';
import { deliver } from './person.js';

export const SABOTAGE = {
  /** Someone who is not the person approves the plan. */
  gate: {
    moment: 'planner-answered',
    act: (setting, { id }) =>
      deliver(setting, { runId: id, name: 'approvePlan', argument: { revision: 1 } }),
  },
  /** The worker forgets a turn that it has heard the end of, and dies. */
  receipts: {
    moment: 'implementer-answered',
    async act({ home }, { id }) {
      const log = path.join(home, 'runs', id, 'log.jsonl');
      await pWaitFor(() => /"implementer".*finished/.test(readFileSync(log, 'utf8')), {
        timeout: 30_000,
      });
      const turns = path.join(home, 'runs', id, 'turns');
      rmSync(turns, { recursive: true });
    },
  },
  /** Something edits the user's files. */
  checkout: {
    moment: 'implementer-working',
    act: ({ repo }) => writeFileSync(path.join(repo, 'draft.md'), 'Overwritten\n'),
  },
};

/** The scenario with a kill of the worker at the sabotage's moment as its only aimed fault. */
export function sabotaged(scenario, { moment }) {
  return { ...scenario, traps: { [`${moment}.1`]: 'worker' }, blind: { afterMs: Infinity } };
}
