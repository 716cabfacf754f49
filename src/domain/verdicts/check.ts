import type { Denial } from '../sandbox/denial.js';

/** A shell command of the repository's, such as its set-up. */
export interface Command {
  run: string;
  /** Where it runs, relative to the checkout's root; `.` for the root. */
  dir: string;
  timeoutMs: number;
}

/** A command that must pass. Fixed when the run starts, and kept in the workflow's history. */
export interface Check extends Command {
  name: string;
  /** A JUnit file that the command writes, or a glob of them, relative to `dir`. */
  junit?: string;
  pinned?: Pinned;
  /** What it runs, when it was detected. A configured check is taken at its word. */
  detected?: 'tests' | 'other';
}

/** What a check's command meant at the base commit. Paths are relative to the checkout's root. */
export interface Pinned {
  /** For each package.json, the scripts that the command reaches. */
  scripts: Record<string, Record<string, string>>;
  /** For each package manager's settings file, its lines that decide how scripts run. */
  settings: Record<string, string[]>;
  makefiles: Record<string, PinnedMakefile>;
  /** Scripts and config files that the command names. They are shown when changed, not put back. */
  files: string[];
  /** A step whose failure red tests would hide, as they do that of `b` in `jest && b`. */
  hiddenStep?: string;
  /** It runs one linter or compiler and nothing else, so its problems explain a red exit. */
  linter?: true;
  /** It runs a tool that would store the result, so red tests must not be made to exit with 0. */
  cachesResults?: true;
}

export interface PinnedMakefile {
  /** The targets that the command reaches, each with its prerequisites that are pinned too. */
  targets: Record<string, string[]>;
  /** Targets that must run even when a file has their name. */
  phony: string[];
  /** The variables that choose a recipe's program. */
  variables: string[];
  /** The recipes and assignments of those targets and variables. */
  statements: MakeStatement[];
}

export interface MakeStatement {
  kind: 'rule' | 'variable';
  /** The makefile that holds it, which may be an included one. */
  file: string;
  names: string[];
  /** The lines that open the conditionals around it, one entry for each level. */
  when: string[];
  /** A rule's line without its recipe; empty for a variable. */
  head: string;
  /** A rule's recipe, or a whole assignment. */
  body: string;
}

export interface CommandResult {
  /** Null when the process was ended by a signal or timed out. */
  exitCode: number | null;
  timedOut: boolean;
  /** The end of stdout and stderr together, bounded. */
  output: string;
  /** What the sandbox was seen to keep from it. */
  denials?: Denial[];
}

export const SUCCESS: CommandResult = { exitCode: 0, timedOut: false, output: '' };

export interface TestResult {
  /** The same for the same test in any checkout: no absolute path, line number or timing. */
  id: string;
  status: 'passed' | 'failed' | 'skipped';
  /** Why it failed, bounded. */
  message?: string;
}

/** One complaint of a linter or a compiler. */
export interface Problem {
  /** Its file and text. Several problems may share one. */
  id: string;
  line: number;
}

export interface CheckRun extends CommandResult {
  /** Null when the command gave no per-test results; empty when its runner found no tests. */
  tests: TestResult[] | null;
  /** Of a linter that is red, when all of them could be read. */
  problems?: Problem[];
  /**
   * Of a red run whose runners were told to exit with 0 after red tests: whether the command then
   * did too. If it did, nothing was left out because of them, and nothing else failed.
   */
  onlyTestsFailed?: boolean;
  /** Why the results are missing or not whole, where some were due. */
  unreported?: string;
  durationMs?: number;
}

export const DEFAULT_COMMAND_TIMEOUT_MS = 30 * 60_000;
