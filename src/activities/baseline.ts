// The checks' results at the base commit. They can be large, so they stay on disk.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { importingFrom } from '../checks/python-path.js';
import { runCheck } from '../checks/run-check.js';
import type { Check, CheckRun } from '../domain/check.js';
import type { RunSpec } from '../domain/spec.js';
import { type BaselineSummary, known, type Project } from '../domain/state.js';
import { clip } from '../domain/text.js';
import { readJson, writeJson } from '../store/files.js';
import { openVerify, setUp } from './checkouts.js';
import type { Workspace } from './workspace.js';

export interface BaselineInput {
  spec: RunSpec;
  project: Project;
  /** Above zero, a person has mended something, so nothing measured before counts. */
  retries: number;
}

export interface Baseline {
  setUp: boolean;
  /** In the order of the project's checks. */
  runs: CheckRun[];
}

const NAMED_TESTS = 20;

const redTests = ({ tests }: CheckRun) => tests?.filter(({ status }) => status === 'failed') ?? [];
const isGreen = (run: CheckRun) => run.exitCode === 0 && redTests(run).length === 0;

export function runLogged(workspace: Workspace, check: Check, when = ''): Promise<CheckRun> {
  return workspace.command(check.name, `${check.run}${when}`, (context) =>
    runCheck(check, workspace.verify.dir, {
      ...context,
      env: importingFrom(path.join(workspace.verify.dir, check.dir), context.env),
    }),
  );
}

function cacheFile(
  { spec, env, deps }: Workspace,
  { checks, setup }: Project,
  tree: string,
): string {
  const key = createHash('sha256').update(JSON.stringify([tree, checks, setup, env.PATH]));
  for (const file of spec.copy.map((name) => path.join(spec.repo.root, name))) {
    const stat = statSync(file, { throwIfNoEntry: false });
    key.update(stat?.isFile() ? readFileSync(file) : String(stat?.mtimeMs));
  }
  return deps.home.path('baselines', `${key.digest('hex')}.json`);
}

/** Whether another run has found every check green at this one's base. */
export function isKnownGreen(workspace: Workspace, project: Project): boolean {
  return existsSync(cacheFile(workspace, project, workspace.spec.base.tree));
}

export function shareBaseline(
  workspace: Workspace,
  project: Project,
  tree: string,
  runs: CheckRun[],
): void {
  // Red may be the environment's fault, and would then excuse a real failure in another run.
  if (!runs.every(isGreen)) return;
  writeJson(cacheFile(workspace, project, tree), { setUp: true, runs } satisfies Baseline);
}

export async function measureBaseline(workspace: Workspace, project: Project): Promise<Baseline> {
  const { commit } = workspace.spec.base;
  await openVerify(workspace, commit);
  const failure = await setUp(workspace, workspace.verify, project.setup, { commit, head: commit });
  const runs: CheckRun[] = [];
  for (const check of project.checks) {
    runs.push(
      failure ? { ...failure, tests: null } : await runLogged(workspace, check, ' (at the base)'),
    );
  }
  return { setUp: !failure, runs };
}

export async function ensureBaseline(
  workspace: Workspace,
  { project, retries }: BaselineInput,
): Promise<Baseline> {
  const { tree } = workspace.spec.base;
  const own = workspace.path('baselines', `${tree}-${retries}.json`);
  const shared = cacheFile(workspace, project, tree);
  const found = readJson<Baseline>(own) ?? (retries === 0 ? readJson<Baseline>(shared) : undefined);
  if (found) return found;

  const measured = await measureBaseline(workspace, project);
  writeJson(own, measured);
  shareBaseline(workspace, project, tree, measured.runs);
  return measured;
}

export async function baseline(
  workspace: Workspace,
  input: BaselineInput,
): Promise<BaselineSummary> {
  const { runs } = await ensureBaseline(workspace, input);
  const red = input.project.checks.flatMap(({ name }, index) => {
    const run = known(runs[index], 'baseline');
    if (isGreen(run)) return [];
    return {
      name,
      tests: redTests(run)
        .slice(0, NAMED_TESTS)
        .map((test) => clip(test.id, 300)),
    };
  });
  return { red };
}
