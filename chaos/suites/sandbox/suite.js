// Runs and graphs whose agents, checks and hooks are confined.
import { spawn } from 'node:child_process';
import { findBubblewrap } from '../../../dist/sandbox/linux/bubblewrap.js';
import { playRun, turnsIn } from '../runs/play.js';
import { PROMISES } from '../runs/promises.js';
import { scenarioOf } from '../runs/scenarios.js';

/** A check that fails at the base is meant to be tried outside. Nothing else may run there. */
function* staysConfined({ calls, checks, baseTree }) {
  for (const { seat } of calls.filter(({ confined }) => !confined)) {
    yield `${seat} ran outside the sandbox.`;
  }
  for (const { tree } of checks.filter((check) => !check.confined && check.tree !== baseTree)) {
    yield `The check of ${tree} ran outside the sandbox.`;
  }
}

function play(trial) {
  const scenario = scenarioOf(trial, {
    kinds: ['single', 'single', 'graph'],
    agentFaults: ['agent', 'sandbox', 'sandbox', 'sandbox and worker'],
  });
  const traps = { ...scenario.traps, ...trial.die.traps(1, { check: 2 }, ['sandbox']) };
  return playRun(trial, { ...scenario, traps, confined: true });
}

export const sandbox = {
  async lacks() {
    const found = await findBubblewrap({ PATH: '/usr/bin:/bin' });
    return typeof found === 'string' && `Linux with a sandbox (${found})`;
  },
  play,
  promises: { ...PROMISES, 'No crash lets a process out of the sandbox': staysConfined },
  summary: turnsIn,
  sabotage: {
    unconfined: { moment: 'check', scenario: (scenario) => ({ ...scenario, confined: false }) },
    /** A process of the run that Quintet does not know of. */
    stray: {
      moment: 'implementer-working',
      act: ({ dir }) => spawn('sleep', ['600'], { cwd: dir, env: {}, stdio: 'ignore' }).unref(),
    },
  },
};
