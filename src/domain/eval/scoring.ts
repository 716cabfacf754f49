// Which tests make a task, and what they say of an arm's tree.
import { someOf } from '../text.js';
import type { Check, CheckRun } from '../verdicts/check.js';
import type { TrialResult } from './schema.js';

/** One run of the checks. */
export type Checked = { check: Check; run: CheckRun }[];

/** What a tree must pass. It stays on the host, where no agent can read it. */
export interface Marking {
  turnGreen: string[];
  stayGreen: string[];
  flaky: string[];
  /** No check gives a result for each test, so each whole check counts as one. */
  byExitCode: boolean;
}

export type Score = Pick<TrialResult, 'outcome' | 'why'>;

const exitedWell = ({ exitCode }: CheckRun) => exitCode === 0;
const judges = ({ detected, pinned }: Check) => detected !== 'other' && !pinned?.linter;

export const listsTests = ({ run }: Checked[number]) => Boolean(run.tests?.length);

/** A test that is skipped or missing has not passed. Nor has one whose id another, red one shares. */
export function passedIn(checked: Checked, byExitCode: boolean): Set<string> {
  return new Set(
    checked.flatMap(({ check, run }) => {
      if (byExitCode) return judges(check) && exitedWell(run) ? check.name : [];
      const those = (wanted: string) =>
        (run.tests ?? []).filter(({ status }) => status === wanted).map(({ id }) => id);
      const failed = new Set(those('failed'));
      return those('passed').flatMap((id) => (failed.has(id) ? [] : `${check.name}: ${id}`));
    }),
  );
}

/** The tests that failed in every one of these runs. */
export function alwaysRedIn(runs: Checked[]): string[] {
  const [first = new Set<string>(), ...others] = runs.map(
    (checked) =>
      new Set(
        checked.flatMap(({ run }) =>
          (run.tests ?? []).flatMap(({ id, status }) => (status === 'failed' ? id : [])),
        ),
      ),
  );
  return [...first].filter((id) => others.every((red) => red.has(id)));
}

export const isAllGreen = (checked: Checked) =>
  checked.every(
    ({ run }) => exitedWell(run) && !run.tests?.some(({ status }) => status === 'failed'),
  );

/** `before` are runs of the commit's tests on its parent's code, and `after` runs of the commit. */
export function markingOf(before: Checked[], after: Checked[]): Marking {
  const byExitCode = !after.flat().some(listsTests);
  const [red, green] = [before, after].map((runs) => runs.map((it) => passedIn(it, byExitCode)));
  const marking: Marking = { turnGreen: [], stayGreen: [], flaky: [], byExitCode };
  const agree = (runs: Set<string>[] = [], id: string) =>
    new Set(runs.map((passed) => passed.has(id))).size === 1;
  for (const id of new Set(green?.flatMap((passed) => [...passed]))) {
    const steady = agree(red, id) && agree(green, id);
    marking[!steady ? 'flaky' : red?.[0]?.has(id) ? 'stayGreen' : 'turnGreen'].push(id);
  }
  return marking;
}

export function missedIn(checked: Checked, marking: Marking): string[] {
  const passed = passedIn(checked, marking.byExitCode);
  return [...marking.turnGreen, ...marking.stayGreen].filter((id) => !passed.has(id));
}

/** One try at a tree: the tests that it missed, or the set-up command that failed. */
export type Marked = { missed: string[] } | { setup: string };

export const hasPassed = (marked: Marked) => 'missed' in marked && marked.missed.length === 0;

const faultIn = (marked: Marked) =>
  'setup' in marked ? `the set-up, ${marked.setup}` : someOf(marked.missed, 2);

/** `again` is a second try, which is due when the first did not pass. */
export function scoreOf(marking: Marking, first: Marked, again: Marked): Score {
  if (hasPassed(first)) return { outcome: 'resolved', why: null };
  if ('setup' in first) {
    // The tests have not spoken against it, and a download may fail once.
    if (hasPassed(again)) return { outcome: 'resolved', why: null };
    if ('setup' in again) return { outcome: 'unresolved', why: `Broke: ${faultIn(again)}` };
  }
  const [one = [], other = one] = [first, again].flatMap((it) =>
    'missed' in it ? [it.missed] : [],
  );
  const second = new Set(other);
  const steady = one.filter((id) => second.has(id));
  if (steady.length === 0) {
    return { outcome: 'unknown', why: `Red once, and then green: ${faultIn(first)}` };
  }
  const wanted = new Set(marking.turnGreen);
  const stillRed = steady.filter((id) => wanted.has(id));
  const why = stillRed.length > 0 ? `Not green: ${someOf(stillRed, 2)}` : '';
  return { outcome: 'unresolved', why: why || `Broke: ${someOf(steady, 2)}` };
}

/** An arm is marked down only while the commit itself passes. A service may have gone since the search. */
export function besideCommit(score: Score, ofCommit: Marked): Score {
  if (hasPassed(ofCommit)) return score;
  return { outcome: 'unknown', why: `The commit itself fails now: ${faultIn(ofCommit)}` };
}
