// Compares what the checks did on a candidate with what they did at the base.
import { describeDenials } from '../sandbox/denial.js';
import { type BaseRun, failingDifferently, idsOf, isGreen } from './baseline.js';
import type { Check, CheckRun, Problem } from './check.js';
import { LIMITS } from '../limits.js';
import { clip, plural, someOf } from '../text.js';
import {
  type CheckVerdict,
  commandVerdict,
  howItEnded,
  namedIn,
  type SortedTests,
  TEST_LISTS,
  type Verification,
  verificationFrom,
  withDenials,
} from './verification.js';

export interface CheckEvidence {
  check: Check;
  base: BaseRun;
  run: CheckRun;
  /** A second run, made when `blockers` found any. */
  rerun?: CheckRun;
}

const ID_CHARS = 500;
const DETAILED_FAILURES = 20;

export const ranTests = (run: CheckRun) =>
  run.tests?.some((test) => test.status !== 'skipped') ?? false;
const required = (id: string, mustPass: string[]) => mustPass.some((part) => id.includes(part));

/** Whether a run's exit code is accounted for: green, or red with tests to blame. */
function isExplained(run: CheckRun): boolean {
  return run.exitCode === 0 || (!run.timedOut && idsOf(run, 'failed').size > 0);
}

/** The red tests that would block: those not red at the base, and those the plan requires. */
export function blockers(base: CheckRun, run: CheckRun, mustPass: string[]): string[] {
  const known = idsOf(base, 'failed');
  return [...idsOf(run, 'failed')].filter((id) => !known.has(id) || required(id, mustPass));
}

export function sortTests(
  { base, run, rerun }: Omit<CheckEvidence, 'check'>,
  mustPass: string[],
): SortedTests {
  const [failed, passed] = [idsOf(run, 'failed'), idsOf(run, 'passed')];
  const flaky = new Set([
    ...[...idsOf(rerun, 'passed')].filter((id) => failed.has(id)),
    ...[...idsOf(rerun, 'failed')].filter((id) => passed.has(id)),
  ]);
  const blocking = new Set(blockers(base, run, mustPass));
  const steadyFailures = [...failed].filter((id) => !flaky.has(id));
  // A run that broke before it could report has lost no test; it fails as a whole.
  const reported = !run.unreported && (run.tests !== null || run.exitCode === 0);
  const gone = (id: string) => reported && !failed.has(id) && !passed.has(id);
  return {
    newFailures: steadyFailures.filter((id) => blocking.has(id)),
    knownFailures: steadyFailures.filter((id) => !blocking.has(id)),
    fixed: [...idsOf(base, 'failed')].filter((id) => passed.has(id) && !flaky.has(id)),
    flaky: [...flaky],
    vanished: [...idsOf(base, 'passed')].filter(gone),
    dropped: [...idsOf(base, 'failed')].filter(gone),
  };
}

/** How many problems a linter has gained, and where they may be: alike ones cannot be told apart. */
function newProblems(base: CheckRun, run: CheckRun) {
  const gained = new Map<string, number>();
  const tally = (problems: Problem[] | undefined, by: number) =>
    problems?.forEach(({ id }) => gained.set(id, (gained.get(id) ?? 0) + by));
  tally(run.problems, 1);
  tally(base.problems, -1);
  return {
    count: [...gained.values()].reduce((sum, each) => sum + Math.max(0, each), 0),
    among: run.problems?.filter(({ id }) => (gained.get(id) ?? 0) > 0) ?? [],
  };
}

function linterOutcome(base: CheckRun, run: CheckRun): [CheckVerdict['outcome'], string] | null {
  if (!run.problems?.length || !(base.exitCode === 0 || base.problems?.length)) return null;
  const { count } = newProblems(base, run);
  if (count > 0) return ['failed', plural(count, 'new problem')];
  if (run.exitCode !== base.exitCode) return null;
  return ['passed', plural(run.problems.length, 'known problem')];
}

/**
 * Why the baseline cannot be trusted: something that once passed at the base now fails both there
 * and on the candidate.
 */
function lapseOf({ base, run, rerun }: CheckEvidence, tests: SortedTests): string | undefined {
  const stillGreen = idsOf(base, 'passed');
  if (!base.lapsed || tests.newFailures.some((id) => stillGreen.has(id))) return undefined;
  const passed = new Set([...idsOf(run, 'passed'), ...idsOf(rerun, 'passed')]);
  const lost = base.lapsed.tests.filter((id) => !passed.has(id)).map((id) => clip(id, 150));
  if (lost.length === 0 && !(base.lapsed.check && !isGreen(rerun ?? run))) return undefined;
  return `${someOf(lost) || 'it'} passed at the base earlier, and no longer does there either. Something outside the change has stopped, such as a service, or it is flaky`;
}

/** A project may have a formatter's configuration and not keep to it. That says nothing of its code. */
function isUnkeptFormat({ check, base, run }: CheckEvidence): boolean {
  const isFormat = check.detected === 'other' && check.name.startsWith('format');
  return isFormat && !isGreen(base) && !base.problems?.length && !isGreen(run);
}

function warningsOf(evidence: CheckEvidence, tests: SortedTests): string[] {
  const { check, base, run } = evidence;
  const known = new Set(tests.knownFailures);
  const changed = failingDifferently(base, run).filter((id) => known.has(id));
  const skipped = idsOf(run, 'skipped').size;
  const deniedWrites = run.denials?.filter(({ kind, allow }) => kind === 'write' && allow);
  return [
    base.unprobed &&
      `${check.name} fails at the base while Quintet reads its results, and passes otherwise. So it was judged by its exit code alone. Set \`junit\` for it to have each test compared.`,
    check.detected === 'tests' &&
      !base.unprobed &&
      run.tests === null &&
      run.exitCode === 0 &&
      `${check.name} exited 0, but Quintet saw no test run, so it cannot tell that any did. Set \`junit\` for it in quintet.yaml to have each test compared.`,
    base.mayBeHindered &&
      skipped > 0 &&
      `${check.name} skips ${plural(skipped, 'test')} in the sandbox, and was not tried outside it. If one needs a service, open that under \`sandbox\` in quintet.yaml.`,
    isGreen(run) &&
      !!deniedWrites?.length &&
      `${check.name} passed, but ${describeDenials(deniedWrites)}.`,
    isUnkeptFormat(evidence) &&
      `${check.name} is red at the base, so the change's formatting was not checked.`,
    changed.length > 0 &&
      `Red at the base too, but now failing in another way: ${someOf(changed.map((id) => clip(id, 150)))}.`,
  ].flatMap((warning) => warning || []);
}

/**
 * The outcome for a red exit whose red tests are all known, if something else may have failed too.
 */
function doubtAboutExit({
  check,
  base,
  run,
  rerun,
}: CheckEvidence): [CheckVerdict['outcome'], string] | null {
  const last = rerun ?? run;
  if (last.exitCode === 0 || last.onlyTestsFailed) return null;
  const hidden = check.pinned?.hiddenStep;
  if (last.onlyTestsFailed === false && (base.exitCode === 0 || base.onlyTestsFailed)) {
    return ['failed', last.unreported ?? `${howItEnded(last)}, which its red tests do not explain`];
  }
  if (last.onlyTestsFailed === undefined && !hidden) return null;
  const why = last.unreported
    ? `some tests may not have run: ${last.unreported}`
    : hidden
      ? `could hide a failure of \`${clip(hidden, 100)}\`. Make each step a check of its own in quintet.yaml`
      : 'it may have failed for another reason too, so some tests may not have run';
  return ['unverified', `its red tests are not new, but ${why}`];
}

function outcomeOf(
  evidence: CheckEvidence,
  tests: SortedTests,
  mustPass: string[],
): [CheckVerdict['outcome'], string] {
  const { check, base, run, rerun } = evidence;
  const last = rerun ?? run;
  const green = last.exitCode === 0 && tests.newFailures.length === 0;
  const linted = mustPass.includes(check.name) ? null : linterOutcome(base, last);
  if (linted) return linted;
  if (isUnkeptFormat(evidence)) return ['passed', 'not enforced, since it is red at the base'];
  // If the base's report has no tests, every red test is new.
  const comparable = isExplained(base) || (base.tests !== null && idsOf(run, 'failed').size > 0);
  if (!green && !comparable && !mustPass.includes(check.name)) {
    return ['unverified', `${howItEnded(last)}; already red at the base, with no test to blame`];
  }
  if (tests.newFailures.length > 0) return ['failed', plural(tests.newFailures.length, 'red test')];
  const unreported = [run, last].find(
    (each) => each.unreported && (each.exitCode === 0 || each.onlyTestsFailed),
  )?.unreported;
  if (unreported) return ['unverified', unreported];
  if (!isExplained(last)) return ['failed', howItEnded(last)];
  if (ranTests(base) && !ranTests(run)) return ['failed', 'it ran tests at the base, and now none'];
  const byCodeAlone = !green && last.onlyTestsFailed === undefined;
  if (byCodeAlone && tests.flaky.length === 0 && last.exitCode !== base.exitCode) {
    return ['failed', `${howItEnded(last)}, where the known failures gave ${howItEnded(base)}`];
  }
  // As when a dependency is not installed, and no test file loads.
  if (tests.knownFailures.length > 0 && idsOf(last, 'passed').size === 0) {
    return ['unverified', 'no test passes, and its red ones were red at the base'];
  }
  if (base.mayBeHindered && tests.knownFailures.length > 0 && last.denials?.length) {
    return [
      'unverified',
      'its red tests are red at the base too, where they may pass outside the sandbox',
    ];
  }
  const doubt = doubtAboutExit(evidence);
  if (doubt) return doubt;
  const counts = [
    run.tests && plural(idsOf(run, 'passed').size, 'green test'),
    tests.knownFailures.length > 0 && plural(tests.knownFailures.length, 'known failure'),
    tests.flaky.length > 0 && `${tests.flaky.length} flaky`,
  ];
  return ['passed', counts.filter(Boolean).join(', ') || howItEnded(last)];
}

function verdictOf(evidence: CheckEvidence, tests: SortedTests, mustPass: string[]): CheckVerdict {
  const { check, base, run } = evidence;
  const lapse = lapseOf(evidence, tests);
  const [outcome, detail] = lapse
    ? (['unverified', lapse] as const)
    : outcomeOf(evidence, tests, mustPass);
  const warnings = warningsOf(evidence, tests);
  const verdict = {
    ...commandVerdict(check.name, check.run, outcome, run),
    detail: isGreen(run) ? detail : withDenials(detail, run),
    ...(warnings.length > 0 && { warnings }),
  };
  if (outcome === 'passed') return { ...verdict, output: '' };
  if (outcome === 'failed' && run.problems) {
    const problems = newProblems(base, run).among.slice(0, DETAILED_FAILURES);
    const failures = problems.map(({ id, line }) => ({
      id: clip(id, ID_CHARS),
      message: `At line ${line}.`,
    }));
    return { ...verdict, failures };
  }
  const failures = tests.newFailures.slice(0, DETAILED_FAILURES).map((id) => ({
    id: clip(id, ID_CHARS),
    message: clip(run.tests?.find((test) => test.id === id)?.message ?? '', 1000),
  }));
  return { ...verdict, failures };
}

/** The parts of `mustPass` that name no test that ran. Without any report, nothing can be said. */
function neverRan(evidence: CheckEvidence[], mustPass: string[]): string[] {
  if (evidence.every(({ run }) => run.tests === null)) return [];
  const tests = evidence.flatMap(({ run }) => run.tests ?? []);
  const ranAtBase = new Set(
    evidence.flatMap(({ base }) => [...idsOf(base, 'passed'), ...idsOf(base, 'failed')]),
  );
  return mustPass.filter((part) => {
    if (evidence.some(({ check }) => check.name === part)) return false;
    const named = tests.filter((test) => test.id.includes(part));
    const skipped = named.filter((test) => test.status === 'skipped');
    return skipped.length === named.length || skipped.some((test) => ranAtBase.has(test.id));
  });
}

/** `unlisted` has the vanished and dropped tests that are too many for the lists. */
export function verificationOf(
  tree: string,
  evidence: CheckEvidence[],
  plan: { mustPass: string[]; redLastRound: string[] },
): Verification & { unlisted: string[] } {
  const { mustPass } = plan;
  const all = verificationFrom(tree, []);
  for (const each of evidence) {
    const tests = sortTests(each, mustPass);
    const verdict = verdictOf(each, tests, mustPass);
    if (verdict.outcome === 'unverified') tests.newFailures = [];
    all.checks.push(verdict);
    for (const list of TEST_LISTS) all[list] = all[list].concat(tests[list]);
  }

  const missing = neverRan(evidence, mustPass);
  if (missing.length > 0) {
    all.newFailures.push(...missing);
    all.checks.push({
      name: 'mustPass',
      command: "the plan's mustPass",
      outcome: 'failed',
      detail: `${plural(missing.length, 'required test')} did not run`,
      exitCode: null,
      output: '',
      failures: missing.map((id) => ({ id, message: 'It is missing or skipped.' })),
    });
  }

  // A test that the change itself added, and removed once it was red, is in no baseline.
  const ran = evidence.flatMap(({ run }) => [...idsOf(run, 'passed'), ...idsOf(run, 'failed')]);
  const redBefore = ran.length > 0 ? namedIn(plan.redLastRound) : [];
  // By prefix, because a file that could not be loaded is red under its own name.
  const runsNow = (id: string) =>
    ran.some((other) => clip(other, ID_CHARS) === id || other.startsWith(`${id} `));
  all.dropped = [...new Set([...all.dropped, ...redBefore])].filter(
    (id) => !runsNow(id) && !all.vanished.includes(id) && !mustPass.includes(id),
  );

  const unlisted = [all.vanished, all.dropped].flatMap((ids) => ids.slice(LIMITS.listedTests));
  for (const list of TEST_LISTS) all[list] = bounded(all[list]);
  return { ...all, unlisted };
}

function bounded(ids: string[]): string[] {
  const rest = ids.length - LIMITS.listedTests;
  const listed = namedIn(ids).map((id) => clip(id, ID_CHARS));
  return rest > 0 ? [...listed, `(${rest} more)`] : listed;
}
