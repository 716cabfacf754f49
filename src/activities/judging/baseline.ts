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
import type { RunSpec } from '../../domain/run/spec.js';
import type { BaselineSummary, Project } from '../../domain/run/checkout.js';
import { known } from '../../domain/errors.js';
import { clip } from '../../domain/text.js';
import { commandVerdict } from '../../domain/verdicts/verification.js';
import { readJson, writeJson } from '../../store/files.js';
import { type Baseline, baselineCache } from './baseline-cache.js';
import { type CheckOptions, type CheckSession, openForChecks } from './running-checks.js';
import type { Workspace } from '../workspace.js';

export interface BaselineInput {
  spec: RunSpec;
  project: Project;
  /** Above zero, a person has mended something, so the base is measured anew. */
  retries: number;
  /** The checks are those of projects that a change touches, which differ from round to round. */
  further?: true;
}

const NAMED_TESTS = 20;

function ownFile(workspace: Workspace, { project, retries, further }: BaselineInput): string {
  const which = further
    ? `-${createHash('sha1').update(JSON.stringify(project)).digest('hex')}`
    : '';
  return workspace.path('baselines', `${workspace.spec.base.tree}-${retries}${which}.json`);
}

function keep(workspace: Workspace, input: BaselineInput, measured: Baseline) {
  writeJson(ownFile(workspace, input), measured);
  baselineCache(workspace, input.project, workspace.spec.base.tree).record(measured.runs);
  return measured;
}

export function openBase(workspace: Workspace, { setup }: Project): Promise<CheckSession> {
  return openForChecks(workspace, setup, workspace.spec.base.commit);
}

async function runAtBase(
  base: CheckSession,
  check: Check,
  options: CheckOptions,
): Promise<BaseRun> {
  const run = await base.run(check, options);
  return options.probes === false ? { ...run, unprobed: true } : run;
}

/** Runs a check from a clean start, after those before it, which may build what it needs. */
async function runAgain(
  workspace: Workspace,
  project: Project,
  before: BaseRun[],
  options: CheckOptions,
): Promise<BaseRun> {
  const base = await openBase(workspace, project);
  const check = (index: number) => known(project.checks[index], 'check');
  for (const [index, { unprobed }] of before.entries()) {
    await base.run(check(index), { why: options.why, probes: !unprobed });
  }
  return runAtBase(base, check(before.length), options);
}

/** A probe that breaks a runner must not make a green project red. */
async function ruleOutProbes(
  workspace: Workspace,
  project: Project,
  before: BaseRun[],
  run: BaseRun,
): Promise<BaseRun> {
  if (!run.exitCode || run.problems?.length) return run;
  const again = (options: CheckOptions) => runAgain(workspace, project, before, options);
  const plain = await again({ why: 'at the base, without probes', probes: false });
  if (plain.exitCode !== 0) return run;
  // The command may hide its runner's exit code, as `pytest | tee` does. Then no probe is to blame.
  const probed = await again({ why: 'at the base, again', company: 'alone', goOn: false });
  if (probed.exitCode !== 0) return plain;
  return isGreen(probed) ? probed : run;
}

export async function ensureBaseline(
  workspace: Workspace,
  input: BaselineInput,
): Promise<Baseline> {
  const { project, retries } = input;
  const cache = baselineCache(workspace, project, workspace.spec.base.tree);
  const found =
    readJson<Baseline>(ownFile(workspace, input)) ?? (retries === 0 ? cache.read() : undefined);
  if (found) return found;

  const earlier =
    readJson<Baseline>(ownFile(workspace, { ...input, retries: retries - 1 })) ?? cache.lastGreen();
  const base = await openBase(workspace, project);
  const runs: BaseRun[] = [];
  for (const [index, check] of project.checks.entries()) {
    const first = await base.run(check, { why: 'at the base' });
    const run = base.setupFailure ? first : await ruleOutProbes(workspace, project, runs, first);
    runs.push(following(earlier?.runs[index], run));
  }
  return keep(workspace, input, { setUp: !base.setupFailure, runs });
}

/** Runs these checks at the base once more. Red counts only when no other check ran beside it. */
export async function measureAgain(
  workspace: Workspace,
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
    const quick =
      isGreen(was) && (await runAtBase(await openBase(workspace, project), check, options));
    const alone = () =>
      runAgain(workspace, project, runs.slice(0, index), { ...options, company: 'alone' });
    runs[index] = following(
      was,
      quick && isGreen(quick) ? quick : { ...(await alone()), confirmed: true },
    );
  }
  return keep(workspace, input, { ...baseline, runs });
}

export async function baseline(
  workspace: Workspace,
  input: BaselineInput,
): Promise<BaselineSummary> {
  const { runs, setUp } = await ensureBaseline(workspace, input);
  const red = input.project.checks
    .map((check, index) => ({ check, run: known(runs[index], 'baseline') }))
    .filter(({ run }) => !isGreen(run));
  return {
    red: red.map(({ check, run }) => ({
      name: check.name,
      tests: [...idsOf(run, 'failed')].slice(0, NAMED_TESTS).map((id) => clip(id, 300)),
    })),
    // A set-up that fails has had a gate of its own.
    unable: red
      .filter(({ run }) => setUp && cannotRun(run))
      .map(({ check, run }) => commandVerdict(check.name, check.run, 'unverified', run)),
  };
}
