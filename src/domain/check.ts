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
  /** A JUnit file that the command writes, relative to `dir`. */
  junit?: string;
}

export interface CommandResult {
  /** Null when the process was ended by a signal or timed out. */
  exitCode: number | null;
  timedOut: boolean;
  /** The end of stdout and stderr together, bounded. */
  output: string;
  durationMs: number;
}

export interface TestResult {
  /** The same for the same test in any checkout: no absolute path, line number or timing. */
  id: string;
  status: 'passed' | 'failed' | 'skipped';
  /** Why it failed, bounded. */
  message?: string;
}

export interface CheckRun extends CommandResult {
  /** Null when the command gave no per-test results; empty when its runner found no tests. */
  tests: TestResult[] | null;
}

export const DEFAULT_COMMAND_TIMEOUT_MS = 30 * 60_000;
