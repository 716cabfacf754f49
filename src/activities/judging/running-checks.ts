// Runs checks on a commit, in the verify checkout.
import { runCheck } from '../../checks/run-check.js';
import type { Check, CheckRun, Command } from '../../domain/verdicts/check.js';
import type { Company } from '../host/capacity.js';
import { openVerify, setUp, type SetupFailure } from '../checkouts/open.js';
import type { Workspace } from '../workspace.js';

export interface CheckOptions {
  /** For the log. */
  why?: string;
  company?: Company;
  probes?: boolean;
  goOn?: boolean;
}

export interface CheckSession {
  setupFailure: SetupFailure | null;
  run(check: Check, options?: CheckOptions): Promise<CheckRun>;
}

/** Starts from a clean checkout, so that no test passes on what an earlier run left behind. */
export async function openForChecks(
  workspace: Workspace,
  setup: Command[],
  commit: string,
): Promise<CheckSession> {
  const { verify } = workspace;
  await openVerify(workspace, commit);
  const setupFailure = await setUp(workspace, verify, setup, { commit, head: commit });
  let untouched = true;
  return {
    setupFailure,
    async run(check, { why, company, ...probing } = {}) {
      if (setupFailure) return { ...setupFailure, tests: null };
      // The check before may have rewritten files, and each must judge the commit itself.
      if (!untouched) await verify.restoreTracked(commit);
      untouched = false;
      return workspace.command(
        check.name,
        why ? `${check.run} (${why})` : check.run,
        (context) => runCheck(check, verify.dir, context, probing),
        { dir: check.dir, company },
      );
    },
  };
}
