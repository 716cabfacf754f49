// When the base's results may be believed. A base can flake, and what it depends on can stop or start.
import type { CheckRun, TestResult } from './check.js';
import { couldNotStart } from './verification.js';

/** The latest run of a check at the base commit, with what earlier ones add to it. */
export interface BaseRun extends CheckRun {
  /** It was run again, with no other check beside it. */
  confirmed?: true;
  /** What has passed at this base before, and does not now. */
  lapsed?: { check: boolean; tests: string[] };
  /** It passes only without Quintet's probes, so it is run without them. */
  unprobed?: true;
  /** Tests are red or skipped in the sandbox, and it is not known whether they are outside it. */
  mayBeHindered?: true;
}

export const idsOf = (run: CheckRun | undefined, status: TestResult['status']) =>
  new Set(run?.tests?.filter((test) => test.status === status).map((test) => test.id));

export const isGreen = (run: CheckRun) => run.exitCode === 0 && idsOf(run, 'failed').size === 0;

/** `next`, remembering what passed in `earlier`. */
export function following(earlier: BaseRun | undefined, next: BaseRun): BaseRun {
  if (!earlier) return next;
  const passes = idsOf(next, 'passed');
  const passed = new Set([...idsOf(earlier, 'passed'), ...(earlier.lapsed?.tests ?? [])]);
  const tests = next.unprobed ? [] : [...passed].filter((id) => !passes.has(id));
  const check = (isGreen(earlier) || earlier.lapsed?.check === true) && !isGreen(next);
  return check || tests.length > 0 ? { ...next, lapsed: { check, tests } } : next;
}

/** What differs between two runs of one failure: frames, places, times, addresses and scratch names. */
const INCIDENTAL = [
  /^\s*(at |❯ |>?\s*\d+\s*\|).*$/gm,
  /:\d+(:\d+)?\b|\bline \d+/g,
  /\b\d+(\.\d+)? ?(ms|µs|s|seconds)\b|\d{4}-\d\d-\d\d[T ][\d:.]+|\(\d{3,}\)/g,
  /\b0x[\da-f]+|\b[\da-f-]{12,}\b|\/(tmp|var\/folders)\/\S+/gi,
  /\s+/g,
];

export function isSameFailure(one: string, other: string): boolean {
  const normalized = (text: string) =>
    INCIDENTAL.reduce((rest, each) => rest.replace(each, ''), text);
  return normalized(one) === normalized(other);
}

/** The tests that are red in both runs, and not in the same way. */
export function failingDifferently(base: CheckRun, run: CheckRun): string[] {
  const red = (each: CheckRun) => each.tests?.filter(({ status }) => status === 'failed') ?? [];
  const before = new Map(red(base).map(({ id, message = '' }) => [id, message]));
  return red(run)
    .filter(({ id, message = '' }) => !isSameFailure(before.get(id) ?? message, message))
    .map(({ id }) => id);
}

/** Whether to run the base again, before `base` excuses `run` or puts the blame on it. */
export function needsMeasuringAgain(base: BaseRun, run: CheckRun): boolean {
  const [passed, skipped] = [idsOf(run, 'passed'), idsOf(run, 'skipped')];
  const lost = [...idsOf(base, 'passed')].filter((id) => !passed.has(id));
  // Tests often skip themselves when a service is down.
  if (isGreen(run)) return lost.some((id) => skipped.has(id));
  if (lost.length > 0 || base.lapsed) return true;
  if (!isGreen(base)) return !base.confirmed || failingDifferently(base, run).length > 0;
  // The base has nothing to say of tests that the change has added.
  const known = new Set(base.tests?.map(({ id }) => id));
  const red = [...idsOf(run, 'failed')];
  return red.length === 0 || red.some((id) => known.has(id));
}

/** A name with a dot or a relative path is the project's own, which the task may be about to add. */
const SAYS_MISSING = [
  /No module named '?\w+'?\s*$/m,
  /Cannot find (module|package) '(?![./#]|[@~]\/)/,
  /: (command )?not found\s*$/m,
  /Missing script:|No rule to make target|no such command:|toolchain .* is not installed/,
];

/** Whether a check never got to its work, for want of a program or a package. */
export function cannotRun(run: CheckRun): boolean {
  if (run.exitCode === 0 || run.timedOut || idsOf(run, 'passed').size > 0) return false;
  if (run.problems?.length) return false;
  const said = [run.output, ...(run.tests ?? []).slice(0, 5).map(({ message }) => message)];
  return couldNotStart(run) || SAYS_MISSING.some((pattern) => pattern.test(said.join('\n')));
}

/** How long runs share what was measured at a base. What it depends on outside the tree changes too. */
export const BASELINE_LIFETIME_MS = 12 * 3_600_000;

/** How long a check that cannot run takes to say so, once the base is set up. */
export const QUICK_FAILURE_MS = 10_000;
