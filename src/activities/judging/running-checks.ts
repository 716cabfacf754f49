// Runs checks on a commit, in the verify checkout.
import { runCheck } from '../../checks/run-check.js';
import type { Check, CheckRun, Command } from '../../domain/verdicts/check.js';
import { wasKilled } from '../../domain/verdicts/killed.js';
import type { Sharing } from '../host/capacity.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openVerify, setUp, type SetupFailure } from '../checkouts/open.js';

export interface CheckOptions {
  /** For the log. */
  why?: string;
  sharing?: Sharing;
  probes?: boolean;
  goOn?: boolean;
}

export interface CheckSession {
  setupFailure: SetupFailure | null;
  run(check: Check, options?: CheckOptions): Promise<CheckRun>;
}

/** Starts from a clean checkout, so that no test passes on what an earlier run left behind. */
export async function openForChecks(
  deps: CheckoutDeps,
  setup: Command[],
  commit: string,
  owner = commit,
): Promise<CheckSession> {
  const { verify } = deps;
  async function open() {
    await openVerify(deps, commit, owner);
    return setUp(deps, verify, setup, { commit, head: commit });
  }
  const first = await open();
  const setupFailure = first && wasKilled({ ...first, tests: null }) ? await open() : first;
  let untouched = true;
  return {
    setupFailure,
    async run(check, { why, sharing, ...probing } = {}) {
      if (setupFailure) return { ...setupFailure, tests: null };
      // The check before may have rewritten files, and each must judge the commit itself.
      if (!untouched) await verify.restoreTracked(commit);
      untouched = false;
      const action = why ? `${check.run} (${why})` : check.run;
      const how = { source: check.name, action, checkout: verify, dir: check.dir, sharing };
      return deps.command(how, (context) => runCheck(check, verify.dir, context, probing));
    },
  };
}
