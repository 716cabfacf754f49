// The checks' results at the base commit. They can be large, so they stay on disk.
import { createHash } from 'node:crypto';
import {
  type BaseRun,
  cannotRun,
  following,
  idsOf,
  isGreen,
} from '../../domain/verdicts/baseline.js';
import type { Check } from '../../domain/verdicts/check.js';
import type { BaselineSummary, Project } from '../../domain/run/checkout.js';
import { known } from '../../domain/errors.js';
import { mayBeHindered } from '../../domain/sandbox/fallback.js';
import { clip } from '../../domain/text.js';
import { wasKilled } from '../../domain/verdicts/killed.js';
import { commandVerdict } from '../../domain/verdicts/verification.js';
import { readJson, writeJson } from '../../store/files.js';
import { type Baseline, baselineCache } from './baseline-cache.js';
import { type CheckOptions, type CheckSession, openForChecks } from './running-checks.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { shareVerifyCaches } from '../checkouts/open.js';
import { readDecisions } from '../sandbox/decisions.js';
import { findRemedy } from '../sandbox/fallback.js';
import { isSameOutside } from '../sandbox/same-outside.js';
import { runFile, type RunFiles } from '../run/files.js';

export interface BaselineInput {
  project: Project;
  /** Above zero, a person has mended something, so the base is measured anew. */
  retries: number;
  /** The checks are those of projects that a change touches, which differ from round to round. */
  further?: true;
  /** The work checkout is not set up yet, so nobody has been asked about a set-up that fails. */
  early?: true;
}

const NAMED_TESTS = 20;

const checkCalled = (name: string) => `the check ${name}`;

function ownFile(deps: RunFiles, { project, retries, further }: BaselineInput): string {
  const which = further && `-${createHash('sha1').update(JSON.stringify(project)).digest('hex')}`;
  return runFile(deps, 'baselines', `${deps.spec.base.tree}-${retries}${which ?? ''}.json`);
}

/** An attempt has the base, the checks and the environment of its run, so even red holds for it. */
function ofItsRun({ home, spec }: RunFiles, input: BaselineInput): Baseline | undefined {
  if (!spec.attempt || !spec.parent) return undefined;
  return readJson<Baseline>(ownFile({ home, spec: { ...spec, id: spec.parent.id } }, input));
}

async function keep(deps: CheckoutDeps, input: BaselineInput, measured: Baseline) {
  writeJson(ownFile(deps, input), measured);
  (await baselineCache(deps, input.project, deps.spec.base.tree)).record(measured.runs);
  return measured;
}

export function openBase(deps: CheckoutDeps, { setup }: Project): Promise<CheckSession> {
  return openForChecks(deps, setup, deps.spec.base.commit);
}

async function runAtBase(base: CheckSession, check: Check, options: CheckOptions) {
  const run = await base.run(check, options);
  return options.probes === false ? { ...run, unprobed: true as const } : run;
}

/** Runs a check from a clean start, after those before it, which may build what it needs. */
async function runAgain(
  deps: CheckoutDeps,
  project: Project,
  before: BaseRun[],
  options: CheckOptions,
): Promise<BaseRun> {
  const base = await openBase(deps, project);
  const check = (index: number) => known(project.checks[index], 'check');
  for (const [index, { unprobed }] of before.entries()) {
    await base.run(check(index), { why: options.why, probes: !unprobed });
  }
  return runAtBase(base, check(before.length), options);
}

/** A probe that breaks a runner must not make a green project red. */
async function ruleOutProbes(run: BaseRun, again: (options: CheckOptions) => Promise<BaseRun>) {
  if (!run.exitCode || run.problems?.length) return run;
  const plain = await again({ why: 'at the base, without probes', probes: false });
  if (plain.exitCode !== 0) return run;
  // The command may hide its runner's exit code, as `pytest | tee` does. Then no probe is to blame.
  const probed = await again({ why: 'at the base, again', sharing: 'alone', goOn: false });
  if (probed.exitCode !== 0) return plain;
  return isGreen(probed) ? probed : run;
}

async function measure(deps: CheckoutDeps, project: Project): Promise<Baseline> {
  const base = await openBase(deps, project);
  const runs: BaseRun[] = [];
  for (const check of project.checks) {
    const first = await base.run(check, { why: 'at the base' });
    const again = (options: CheckOptions) => runAgain(deps, project, runs, options);
    if (base.setupFailure) {
      runs.push(first);
      continue;
    }
    const run = wasKilled(first) ? await again({ why: 'at the base, again after a kill' }) : first;
    runs.push(await ruleOutProbes(run, again));
  }
  return { setUp: !base.setupFailure, runs };
}

/** The sandbox must not make a green project red either. */
async function ruleOutSandbox(deps: CheckoutDeps, project: Project, measured: Baseline) {
  // A run has asked about its set-up when it made the work checkout.
  if (!measured.setUp && !deps.spec.verify) return measured;
  const found = await findRemedy(deps, {
    kind: 'checks',
    names: project.checks.map(({ name }) => (measured.setUp ? checkCalled(name) : 'the set-up')),
    runs: measured.runs,
    async again(trial, why) {
      const base = await openBase(trial, project);
      const runs: BaseRun[] = [];
      for (const [index, check] of project.checks.entries()) {
        runs.push(await runAtBase(base, check, { why, probes: !measured.runs[index]?.unprobed }));
      }
      return runs;
    },
  });
  if (!found) return measured;
  // Its set-up used other caches than the checks will.
  await deps.verify.remove();
  return found.runs.every(isGreen) ? { setUp: true, runs: found.runs } : measure(deps, project);
}

async function markHindered(deps: CheckoutDeps, { checks }: Project, runs: BaseRun[]) {
  const isAccepted = readDecisions(deps).answers?.FailsInSandbox === 'continue';
  if (isAccepted || !runs.some(mayBeHindered) || !(await deps.sandbox.confines('checks'))) {
    return runs;
  }
  return runs.map((run, index): BaseRun => {
    const name = checkCalled(known(checks[index], 'check').name);
    return mayBeHindered(run) && !isSameOutside(deps, name, run)
      ? { ...run, mayBeHindered: true }
      : run;
  });
}

export async function ensureBaseline(deps: CheckoutDeps, input: BaselineInput): Promise<Baseline> {
  const { project, retries } = input;
  const cache = await baselineCache(deps, project, deps.spec.base.tree);
  const found =
    readJson<Baseline>(ownFile(deps, input)) ??
    ofItsRun(deps, input) ??
    (retries === 0 ? cache.read() : undefined);
  if (found) return found;

  const earlier =
    readJson<Baseline>(ownFile(deps, { ...input, retries: retries - 1 })) ?? cache.lastGreen();
  const measured = await measure(deps, project);
  // The change chooses the further checks, so they cannot take the run out of the sandbox.
  const { setUp, runs } = input.further ? measured : await ruleOutSandbox(deps, project, measured);
  if (setUp) await shareVerifyCaches(deps);
  const marked = await markHindered(deps, project, runs);
  return keep(deps, input, {
    setUp,
    runs: marked.map((run, at) => following(earlier?.runs[at], run)),
  });
}

/** Runs these checks at the base once more. Red counts only when no other check ran beside it. */
export async function measureAgain(
  deps: CheckoutDeps,
  input: BaselineInput,
  baseline: Baseline,
  indexes: number[],
): Promise<Baseline> {
  const { project } = input;
  const runs = [...baseline.runs];
  for (const index of indexes) {
    const was = known(runs[index], 'baseline');
    const options = { why: 'at the base, again', probes: !was.unprobed };
    const check = known(project.checks[index], 'check');
    const quick = isGreen(was) && (await runAtBase(await openBase(deps, project), check, options));
    const alone = () =>
      runAgain(deps, project, runs.slice(0, index), { ...options, sharing: 'alone' });
    const now = quick && isGreen(quick) ? quick : { ...(await alone()), confirmed: true as const };
    runs[index] = following(was, { ...now, mayBeHindered: was.mayBeHindered });
  }
  return keep(deps, input, { ...baseline, runs });
}

export async function baseline(deps: CheckoutDeps, input: BaselineInput): Promise<BaselineSummary> {
  if (input.early && (await openBase(deps, input.project)).setupFailure) {
    return { red: [], postponed: true };
  }
  const { runs, setUp } = await ensureBaseline(deps, input);
  const red = input.project.checks
    .map((check, index) => ({ check, run: known(runs[index], 'baseline') }))
    .filter(({ run }) => !isGreen(run));
  return {
    red: red.map(({ check, run }) => ({
      name: check.name,
      tests: [...idsOf(run, 'failed')].slice(0, NAMED_TESTS).map((id) => clip(id, 300)),
    })),
    ...(!setUp && { setupFails: true }),
    // A set-up that fails has had a gate of its own.
    unable: red
      .filter(({ run }) => setUp && cannotRun(run))
      .map(({ check, run }) => commandVerdict(check.name, check.run, 'unverified', run)),
  };
}
