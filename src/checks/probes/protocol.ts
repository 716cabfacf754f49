import type { TestResult } from '../../domain/verdicts/check.js';

/** An entry that is put at the front of a list in an environment variable. */
export interface Addition {
  name: string;
  text: string;
  separator: ' ' | ':';
}

/** The titles of the tests to run, by file, Go package or cargo target. A runner may run more. */
export type Selection = Record<string, string[]>;

export interface ProbeSettings {
  /** The checkout, to which the paths in test ids are relative. */
  root: string;
  /** The folder for reports. */
  reports: string;
  /** The folder in which each runner keeps its `RunnerOutcome`. */
  endings: string;
  /** Whether a runner that ends with red tests exits with 0, so that what started it goes on. */
  goOn: boolean;
  additions: Addition[];
  only?: Selection;
  /** Variables that the runner keeps, and its tests do not see. */
  hidden?: string[];
  /** Linters and formatters pass at once: in `lint && test` they would refuse a mutant. */
  skipsLinters?: boolean;
}

/** How far one runner got. It is first written at the start, as a runner may be killed. */
export interface RunnerOutcome {
  runner: string;
  /** Its folder or its test file, relative to the checkout. */
  place: string;
  /** It came to the end of its tests, and reported them. */
  finished: boolean;
  /** The exit code that it would have had without `goOn`. */
  withheld?: number;
}

export type AddResult = (idParts: string[], status: TestResult['status'], why?: string) => void;

export interface Report {
  add: AddResult;
  discard(): void;
}

/** Reads a program's output line by line, and gives back the text for a person. */
export interface OutputReader {
  line(text: string): string;
  end(): string;
  /** Whether a crash or a failed build kept tests from running. */
  cutShort(): boolean;
}
