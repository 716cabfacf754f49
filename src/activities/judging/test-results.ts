// The result of each test at the base and on a candidate. The verification leaves them for the proof.
import type { CheckEvidence } from '../../domain/verdicts/comparison.js';
import type { Check, CheckRun, Command } from '../../domain/verdicts/check.js';
import type { Results, Statuses } from '../../proof/experiments/trials.js';
import { readJson, writeJson } from '../../store/files.js';
import { runFile, type RunFiles } from '../run/files.js';

type Tests = CheckRun['tests'];

export interface CheckResults {
  check: Check;
  before: Tests;
  after: Tests;
  durationMs: number;
}

export interface SavedResults {
  tree: string;
  setup: Command[];
  checks: CheckResults[];
}

const fileOf = (deps: RunFiles) => runFile(deps, 'test-results.json');

export function saveResults(deps: RunFiles, tree: string, setup: Command[], all: CheckEvidence[]) {
  const checks = all.map(({ check, base, run, rerun }): CheckResults => {
    const second = new Map(rerun?.tests?.map(({ id, status }) => [id, status]));
    const flaky = new Set([
      ...(base.lapsed?.tests ?? []),
      ...(run.tests ?? []).flatMap(({ id, status }) =>
        (second.get(id) ?? status) === status ? [] : id,
      ),
    ]);
    const steady = (tests: Tests) =>
      tests?.filter(({ id }) => !flaky.has(id)).map(({ id, status }) => ({ id, status })) ?? null;
    return {
      check,
      before: steady(base.tests),
      after: steady(run.tests),
      durationMs: run.durationMs ?? 0,
    };
  });
  writeJson(fileOf(deps), { tree, setup, checks } satisfies SavedResults);
}

export function savedResults(deps: RunFiles, tree: string): SavedResults | undefined {
  const saved = readJson<SavedResults>(fileOf(deps));
  return saved?.tree === tree ? saved : undefined;
}

export const hasTests = ({ before, after }: CheckResults) =>
  Boolean(before?.length || after?.length);

export function resultsOf(checks: CheckResults[]): Results {
  const statuses = (end: 'before' | 'after') => {
    const all: Statuses = new Map();
    for (const { id, status } of checks.flatMap((each) => each[end] ?? [])) {
      if (all.get(id) !== 'failed') all.set(id, status);
    }
    return all;
  };
  const [before, after] = [statuses('before'), statuses('after')];
  const tested = checks.filter(hasTests);
  return {
    before,
    after,
    checkMs: tested.reduce((sum, { durationMs }) => sum + durationMs, 0),
    sharesProcess:
      [...after.keys()].some((id) => id.includes('.py::')) ||
      tested.some(({ check }) => /mocha|isolat/.test(JSON.stringify(check))),
    hasUnseenTests: checks.some(
      ({ check, after: tests }) =>
        tests === null && (check.detected ? check.detected === 'tests' : /test/i.test(check.name)),
    ),
  };
}
