// What the verifier says of a candidate.
import type { CommandResult } from './check.js';
import { LIMITS } from '../limits.js';
import { oneLine } from '../text.js';
import { describeDenials } from '../sandbox/denial.js';

export const TEST_LISTS = [
  'newFailures',
  'knownFailures',
  'fixed',
  'flaky',
  'vanished',
  'dropped',
] as const;

/** `vanished` tests passed at the base, and `dropped` ones were red; both no longer run. */
export type SortedTests = Record<(typeof TEST_LISTS)[number], string[]>;

export interface CheckVerdict {
  name: string;
  command: string;
  /** `unverified`: it is red, but it was so at the base, and nothing tells the two apart. */
  outcome: 'passed' | 'failed' | 'unverified';
  /** The reason for the outcome, in a few words. */
  detail: string;
  exitCode: number | null;
  /** Empty when it passed. */
  output: string;
  /** The first of the tests or problems that block, with their messages. */
  failures: { id: string; message: string }[];
  /** What the person should know, whatever the outcome. */
  warnings?: string[];
}

export interface Verification extends SortedTests {
  tree: string;
  checks: CheckVerdict[];
  /** The git blob that names the vanished and dropped tests which the lists only count. */
  unlistedBlob?: string;
}

/** The entries of a list of tests, without the count of those left off its end. */
export const namedIn = (list: string[] = []) => list.slice(0, LIMITS.listedTests);

const COMMAND_NOT_RUNNABLE = [126, 127];

export function couldNotStart(run: Pick<CommandResult, 'exitCode'>): boolean {
  return COMMAND_NOT_RUNNABLE.includes(run.exitCode ?? 0);
}

export function howItEnded({ timedOut, exitCode }: CommandResult): string {
  if (timedOut) return 'timed out';
  return exitCode === null ? 'killed by a signal' : `exit code ${exitCode}`;
}

/** The reason for a failure, with what the sandbox denied. */
export function withDenials(detail: string, { denials = [] }: CommandResult): string {
  return denials.length > 0 ? `${detail}; ${describeDenials(denials)}` : detail;
}

/** A verdict on a command that has no tests, such as the set-up or a commit hook. */
export function commandVerdict(
  name: string,
  command: string,
  outcome: CheckVerdict['outcome'],
  result: CommandResult,
): CheckVerdict {
  const { exitCode, output } = result;
  const detail = withDenials(howItEnded(result), result);
  return { name, command, outcome, detail, exitCode, output, failures: [] };
}

/** A verification that has no per-test results. */
export function verificationFrom(tree: string, checks: CheckVerdict[]): Verification {
  const lists = { newFailures: [], knownFailures: [], fixed: [], flaky: [] };
  return { tree, checks, ...lists, vanished: [], dropped: [] };
}

export function checksThat<Check extends Pick<CheckVerdict, 'outcome'>>(
  outcome: CheckVerdict['outcome'],
  verification: { checks: Check[] } | null | undefined,
): Check[] {
  return verification?.checks.filter((check) => check.outcome === outcome) ?? [];
}

const FRAME = /^\s+at /;

/** A check for a person to read at a gate, with the end of its output. */
export function describeCheck({ command, detail, output }: CheckVerdict): string {
  // Only the top of a stack is kept, or its frames would push out the error above them.
  const lines = output
    .trimEnd()
    .split('\n')
    .filter((line, index, all) => !(FRAME.test(line) && FRAME.test(all[index - 1] ?? '')));
  const tail = lines.slice(-12).join('\n').slice(-1500);
  return `${command}: ${detail}\n${tail}`.trimEnd();
}

const withoutFrames = (text: string) =>
  text
    .split('\n')
    .filter((line) => !FRAME.test(line))
    .join('\n');

/** As `describeCheck`, but with the red tests' own messages where there are any. */
export function describeFailures(check: CheckVerdict): string {
  const { command, detail, failures } = check;
  if (failures.length === 0) return describeCheck(check);
  const listed = failures
    .slice(0, 10)
    .map(({ id, message }) => `${id}: ${oneLine(withoutFrames(message), 300)}`);
  return [`${command}: ${detail}`, ...listed].join('\n');
}
