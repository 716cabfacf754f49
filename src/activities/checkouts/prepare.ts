import { detectChecks, detectSetup } from '../../checks/detect.js';
import { missingFor } from '../../checks/missing.js';
import { pinChecks } from '../../checks/pin.js';
import { commitStyleOf } from '../../domain/handoffs/commit-style.js';
import type { Deferral, Project } from '../../domain/run/checkout.js';
import { startsDirty } from '../../domain/run/spec.js';
import { QUICK_FAILURE_MS } from '../../domain/verdicts/baseline.js';
import { type CheckVerdict, commandVerdict } from '../../domain/verdicts/verification.js';
import { baselineCache } from '../judging/baseline-cache.js';
import { environmentIn, provideTools } from './tools.js';
import type { CheckoutDeps } from './checkout-deps.js';
import { openVerify, openWork, setUp } from './open.js';
import { deferralOf, endedSetup, forgetEndedSetup, noteEndedSetup } from './beside-readers.js';
import { readStyleEvidence, STYLE_GUIDES } from './conventions.js';
import { baseGuidesOf } from '../equipment/guidance.js';
import { unreadFiles } from './unread-files.js';
import { type Command, type CommandResult, SUCCESS } from '../../domain/verdicts/check.js';
import { openForChecks } from '../judging/running-checks.js';
import { findRemedy, isUndecided, withTrialCheckout } from '../sandbox/fallback.js';

export interface Prepared {
  project: Project;
  setupFailure: CheckVerdict | null;
  /** The checks need not be run at the base. */
  knownGreen: boolean;
  /** How long the first turn should wait for the baseline, in case a check cannot run at all. */
  baselinePatienceMs?: number;
  /** From the first try only. */
  warnings?: string[];
  /** The set-up has not run yet. */
  deferred?: Deferral;
}

export interface PrepareInput {
  project: Project | null;
  /** Which role's turn comes next. When set, only what that turn needs is prepared first. */
  next?: 'readers' | 'writer';
  /** The explorer or the planner is at work in the checkout. */
  besideReaders?: true;
}

const BEFORE_SETUP = 'Before set-up';

/** `dir` is a checkout of the base. */
export async function describeProject(deps: CheckoutDeps, dir: string): Promise<Project> {
  const { spec, repo, work } = deps;
  const { startDir } = spec.repo;
  if (spec.parent) {
    // As the lead fixed them, so that one sub-issue cannot weaken the checks of the next.
    const { commitStyle } = spec.parent;
    return { worktree: work.dir, setup: spec.setup ?? [], checks: spec.checks ?? [], commitStyle };
  }
  const subjects = await repo.recentSubjects(spec.base.commit);
  // Their rules are quoted to the implementer, so a pull request's own do not count.
  const guides = spec.equipment?.commit ? await baseGuidesOf(deps, STYLE_GUIDES) : dir;
  return {
    worktree: work.dir,
    setup: spec.setup ?? detectSetup(dir, startDir),
    checks: pinChecks(dir, spec.checks ?? detectChecks(dir, startDir)),
    commitStyle: commitStyleOf(readStyleEvidence(dir, guides, subjects)),
  };
}

/** Uncommitted edits are judged too, so they must not choose the checks or instruct the reviewer. */
async function baseFiles(deps: CheckoutDeps): Promise<string> {
  const { spec, work, verify } = deps;
  if (!startsDirty(spec)) return work.dir;
  await openVerify(deps, spec.base.commit);
  return verify.dir;
}

/** Tries once more if the sandbox was in the way, and that has been remedied. */
async function setUpWork(deps: CheckoutDeps, setup: Command[], besideReaders?: true) {
  const { spec, work } = deps;
  const { commit } = await (besideReaders ? work.lastCheckpoint() : work.checkpoint(BEFORE_SETUP));
  const attempt = () => setUp(deps, work, setup, { commit, head: spec.base.commit });
  const failure = await attempt();
  // A reader's sandbox may be to blame, as Claude Code's locks git's config. It runs again alone.
  if (failure && besideReaders) return failure;
  const atBase = async (trial: CheckoutDeps) =>
    (await openForChecks(trial, setup, spec.base.commit)).setupFailure;
  // What only the person's unfinished edits break is the implementer's to mend, and the checks' to see.
  const isDirty = startsDirty(spec);
  const ofBase = failure && isDirty ? await withTrialCheckout(deps, atBase) : failure;
  const asRuns = (result: CommandResult | null) => [{ ...(result ?? SUCCESS), tests: null }];
  const remedy = await findRemedy(deps, {
    kind: 'setup',
    names: ['the set-up'],
    runs: asRuns(ofBase),
    again: async (trial) => asRuns(await atBase(trial)),
  });
  if (!remedy) return ofBase;
  const second = await attempt();
  return isDirty ? null : second;
}

/** Zero unless a check's program is missing. Its turn may come after a long test suite. */
async function patienceForMissing(deps: CheckoutDeps, { checks }: Project): Promise<number> {
  const { work } = deps;
  let patienceMs = 0;
  for (const check of checks) {
    const missing = await missingFor(check, work.dir, environmentIn(deps, work, check.dir));
    if (missing) patienceMs = Math.max(patienceMs, check.timeoutMs);
  }
  return patienceMs;
}

async function prepareNow(deps: CheckoutDeps, input: PrepareInput): Promise<Prepared> {
  const { spec, work } = deps;
  await openWork(deps);
  const project = input.project ?? (await describeProject(deps, await baseFiles(deps)));
  const isKnownGreen = async () => (await baselineCache(deps, project, spec.base.tree)).has();
  const prepared: Prepared = { project, setupFailure: null, knownGreen: await isKnownGreen() };
  if (!input.project) prepared.warnings = await unreadFiles(deps);
  // A panel's shared checkout is only read.
  if (spec.panel) return prepared;

  const began = Date.now();
  await provideTools(deps, work, project.setup);
  if (input.next === 'readers') prepared.deferred = await deferralOf(deps, project);
  if (project.setup.length > 0) {
    // A resumed run may have a person's edits.
    if (prepared.deferred === 'beside') await work.checkpoint(BEFORE_SETUP);
    if (prepared.deferred) return prepared;
    const failure = await setUpWork(deps, project.setup, input.besideReaders);
    prepared.knownGreen = await isKnownGreen();
    prepared.setupFailure =
      failure && commandVerdict('setup', failure.command, 'unverified', failure);
  }
  // A sub-issue's lead has asked already.
  if (prepared.knownGreen || prepared.setupFailure || spec.parent) return prepared;

  // A check that fails in the sandbox is tried outside it too, after a set-up of its own.
  const setUps = (await isUndecided(deps, 'checks')) ? 2 : 1;
  const usualMs = input.next ? 0 : setUps * (Date.now() - began) + QUICK_FAILURE_MS;
  // Asking starts the checkout's Python outside the sandbox, so only the person's code may be there.
  const isOwnCode = !spec.sandbox || spec.base.commit === spec.sandbox.ownCommit;
  const mayFollowATurn = spec.recipe?.startsAtOnce && input.project;
  const missingMs = isOwnCode && !mayFollowATurn ? await patienceForMissing(deps, project) : 0;
  return { ...prepared, baselinePatienceMs: Math.max(usualMs, missingMs) };
}

/** Makes the work checkout, and fixes how the project is set up, checked and committed. */
export async function prepare(deps: CheckoutDeps, input: PrepareInput): Promise<Prepared> {
  if (!input.besideReaders) {
    if (input.next) forgetEndedSetup(deps);
    return prepareNow(deps, input);
  }
  // Once an attempt has got this far, the checkout is the readers'.
  const earlier = endedSetup<Prepared>(deps);
  return earlier?.result ?? noteEndedSetup(deps, await prepareNow(deps, input));
}
