// Runs the checks on trees that are made on a task's parent, which is the spec's base.
import type { Checked } from '../../domain/eval/scoring.js';
import type { Check, Command } from '../../domain/verdicts/check.js';
import { emptyLike, takeCommit } from '../../git/past-repository.js';
import { runRef } from '../../git/repository.js';
import { discardPackages } from '../checkouts/discard.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import type { SetupFailure } from '../checkouts/open.js';
import { openForChecks } from '../judging/running-checks.js';
import { CLEAN_SETUP } from '../sandbox/policies.js';
import { type Services, SERVICES_CHECKOUT } from '../sandbox/services.js';
import { historyDir, historyOf } from './files.js';

export type CheckingDeps = CheckoutDeps & { services: Services };

async function clear(deps: CheckingDeps): Promise<void> {
  await discardPackages(deps.home, deps.verify);
  for (const name of ['verify', CLEAN_SETUP, SERVICES_CHECKOUT]) await deps.checkout(name).remove();
  await emptyLike(historyDir(deps), deps.spec.repo.gitDir, deps.env);
}

/** An arm's code runs here, so the repository holds the parent, and nothing from any earlier use. */
export async function atParent<T>(deps: CheckingDeps, work: () => Promise<T>): Promise<T> {
  await clear(deps);
  try {
    await takeCommit(deps.repo, historyDir(deps), deps.spec.base.commit, 1);
    return await work();
  } finally {
    await deps.services.tearDown();
    await clear(deps);
  }
}

/** Gives a function that runs the checks on `tree`, each time in a clean checkout. */
export async function checksOn(deps: CheckingDeps, tree: string, setup: Command[], why: string) {
  const { spec } = deps;
  const ref = runRef(spec.id, 'trial');
  const { commit } = await historyOf(deps).checkpoint(ref, tree, spec.base.commit, 'A trial');
  await takeCommit(deps.repo, historyDir(deps), commit);
  return async (checks: Check[]): Promise<Checked | SetupFailure> => {
    const session = await openForChecks(deps, setup, commit);
    if (session.setupFailure) return session.setupFailure;
    const checked: Checked = [];
    for (const check of checks) checked.push({ check, run: await session.run(check, { why }) });
    return checked;
  };
}
