import { detectChecks, detectSetup } from '../../checks/detect.js';
import { missingFor } from '../../checks/missing.js';
import { pinChecks } from '../../checks/pin.js';
import { commitStyleOf } from '../../domain/handoffs/commit-style.js';
import type { Project } from '../../domain/run/checkout.js';
import { type CheckVerdict, commandVerdict } from '../../domain/verdicts/verification.js';
import { writeJson } from '../../store/files.js';
import { baselineCache } from '../judging/baseline-cache.js';
import { environmentIn, provideTools } from './tools.js';
import { type CheckoutDeps, openVerify, openWork, setUp } from './open.js';
import { readInstructions, readStyleEvidence } from './conventions.js';
import { unreadFiles } from './unread-files.js';
import { runFile } from '../run/files.js';
import { type Command, type CommandResult, SUCCESS } from '../../domain/verdicts/check.js';
import { openForChecks } from '../judging/running-checks.js';
import { findRemedy, isUndecided } from '../sandbox/fallback.js';

export interface Prepared {
  project: Project;
  setupFailure: CheckVerdict | null;
  /** The checks need not be run at the base. */
  knownGreen: boolean;
  /** How long the first turn should wait for the baseline, in case a check cannot run at all. */
  baselinePatienceMs?: number;
  /** From the first try only. */
  warnings?: string[];
}

/** A check that cannot run says so at once, but the base has to be set up first. */
const QUICK_FAILURE_MS = 10_000;

/** `dir` is a checkout of the base. */
export async function describeProject(deps: CheckoutDeps, dir: string): Promise<Project> {
  const { spec, repo, work } = deps;
  const { startDir } = spec.repo;
  // Kept aside, so that an agent that edits them cannot instruct its own reviewer.
  writeJson(runFile(deps, 'instructions.json'), readInstructions(dir, startDir));
  if (spec.parent) {
    // As the lead fixed them, so that one sub-issue cannot weaken the checks of the next.
    const { commitStyle } = spec.parent;
    return { worktree: work.dir, setup: spec.setup ?? [], checks: spec.checks ?? [], commitStyle };
  }
  const subjects = await repo.recentSubjects(spec.base.commit);
  return {
    worktree: work.dir,
    setup: spec.setup ?? detectSetup(dir, startDir),
    checks: pinChecks(dir, spec.checks ?? detectChecks(dir, startDir)),
    commitStyle: commitStyleOf(readStyleEvidence(dir, subjects)),
  };
}

/** Uncommitted edits are judged too, so they must not choose the checks or instruct the reviewer. */
async function baseFiles(deps: CheckoutDeps): Promise<string> {
  const { spec, work, verify } = deps;
  if (!spec.uncommitted || spec.follows) return work.dir;
  await openVerify(deps, spec.base.commit);
  return verify.dir;
}

/** Tries once more if the sandbox was in the way, and that has been remedied. */
async function setUpWork(deps: CheckoutDeps, setup: Command[]) {
  const { spec, work } = deps;
  const { commit } = await work.checkpoint('Before set-up');
  const attempt = () => setUp(deps, work, setup, { commit, head: spec.base.commit });
  const failure = await attempt();
  const asRuns = (result: CommandResult | null) => [{ ...(result ?? SUCCESS), tests: null }];
  const remedy = await findRemedy(deps, {
    kind: 'setup',
    names: ['the set-up'],
    runs: asRuns(failure),
    again: async (trial) =>
      asRuns((await openForChecks(trial, setup, spec.base.commit)).setupFailure),
  });
  return remedy ? attempt() : failure;
}

/** Makes the work checkout, and fixes how the project is set up, checked and committed. */
export async function prepare(
  deps: CheckoutDeps,
  input: { project: Project | null },
): Promise<Prepared> {
  const { spec, work } = deps;
  await openWork(deps);
  const project = input.project ?? (await describeProject(deps, await baseFiles(deps)));
  const isKnownGreen = async () => (await baselineCache(deps, project, spec.base.tree)).has();
  const prepared: Prepared = { project, setupFailure: null, knownGreen: await isKnownGreen() };
  if (!input.project) prepared.warnings = await unreadFiles(deps);
  // A panel's shared checkout is only read.
  if (spec.panel) return prepared;

  const began = Date.now();
  if (project.setup.length === 0) await provideTools(deps, work, []);
  else {
    const failure = await setUpWork(deps, project.setup);
    prepared.knownGreen = await isKnownGreen();
    prepared.setupFailure =
      failure && commandVerdict('setup', failure.command, 'unverified', failure);
  }
  // A sub-issue's lead has asked already.
  if (prepared.knownGreen || prepared.setupFailure || spec.parent) return prepared;

  // A check that fails in the sandbox is tried outside it too, after a set-up of its own.
  const setUps = (await isUndecided(deps, 'checks')) ? 2 : 1;
  let baselinePatienceMs = setUps * (Date.now() - began) + QUICK_FAILURE_MS;
  // Asking starts the checkout's Python outside the sandbox.
  const isOwnCode = !spec.sandbox || spec.base.commit === spec.sandbox.ownCommit;
  for (const check of isOwnCode ? project.checks : []) {
    const missing = await missingFor(check, work.dir, environmentIn(deps, work, check.dir));
    // Its turn may come after a long test suite.
    if (missing) baselinePatienceMs = Math.max(baselinePatienceMs, check.timeoutMs);
  }
  return { ...prepared, baselinePatienceMs };
}
