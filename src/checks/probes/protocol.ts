import type { TestResult } from '../../domain/check.js';

/** An entry that is put at the front of a list in an environment variable. */
export interface Addition {
  name: string;
  text: string;
  separator: ' ' | ':';
}

export interface ProbeSettings {
  /** The checkout, to which the paths in test ids are relative. */
  root: string;
  /** The folder for reports. */
  reports: string;
  additions: Addition[];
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
}
