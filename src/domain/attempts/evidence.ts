// What is known of each attempt at one plan. `choice.ts` picks the winner from this alone.
import type { Checkpoint } from '../run/spec.js';
import { clip } from '../text.js';
import {
  type DoubtKind,
  type Grade,
  gradeOf,
  type Proof,
  secretsVerdict,
} from '../verdicts/proof.js';
import { checksThat, type Verification } from '../verdicts/verification.js';

/** An attempt that has ended with a candidate. One that crashed has none, and is not compared. */
export interface JudgedAttempt {
  /** From 1. */
  attempt: number;
  /** The child run that made it. */
  runId: string;
  candidate: Checkpoint;
  verification: Verification;
  proof?: Proof;
}

export interface DiffSize {
  files: number;
  added: number;
  removed: number;
  /** Changed lines of code, without tests, docs, lockfiles, comments and blank lines. */
  sourceLines: number;
}

export interface AttemptFacts {
  attempt: number;
  tree: string;
  /** The names of the checks with each outcome. A secret in the change is a failed check. */
  checks: { passed: string[]; failed: string[]; unverified: string[] };
  /** Null when no proof was tried. */
  proof: {
    grade: Grade;
    reproduced: number;
    doubts: DoubtKind[];
    mutants: { tried: number; survived: number };
  } | null;
  diff: DiffSize;
}

/** Who wrote some tests: an attempt, by its number, or the tester. */
export type Author = number | 'tester';

/** Why a test says nothing about an attempt. */
export type Uncounted =
  /** It needs a name that only its own attempt has. */
  | 'names'
  /** It expects a message in its own attempt's words. */
  | 'wording'
  /** It is a test of the base's, rewritten to expect what the plan does not allow. */
  | 'rewritten'
  /** It does not give the same result twice, or fails on its own attempt after a harmless edit. */
  | 'flaky'
  /** No attempt that it was run on passes it. */
  | 'fails on all'
  /** It gave no result, so the attempt may or may not pass it. */
  | 'not run';

/** What an attempt's failure means, by the same test's result on the base. */
export type AgainstBase =
  /** The base passes. */
  | 'broken'
  /** The base fails with the same message. */
  | 'undone'
  /** The base fails in another way: the attempt and the author both changed the case, and differ. */
  | 'disputed';

/** How one author's tests did on one other attempt. */
export interface CrossResult {
  attempt: number;
  passed: number;
  failed: number;
  uncounted: Partial<Record<Uncounted, number>>;
  /** The failures of each kind. The base is run only for attempts that fail each other's tests. */
  againstBase?: Partial<Record<AgainstBase, number>>;
  /** The first few that failed, in the order of their ids. */
  failures: { test: string; message: string }[];
}

export interface Suite {
  author: Author;
  /** How many tests it wrote or edited. */
  tests: number;
  results: CrossResult[];
}

export interface Evidence {
  attempts: AttemptFacts[];
  /** Empty when the checks have decided. */
  suites: Suite[];
  /** A sentence for each piece of evidence that could not be had. */
  untried: string[];
}

const LISTED = { checks: 10, nameChars: 100 };

export function factsOf(judged: JudgedAttempt, diff: DiffSize): AttemptFacts {
  const { attempt, candidate, verification, proof } = judged;
  const names = (checks: { name: string }[]) =>
    checks.slice(0, LISTED.checks).map(({ name }) => clip(name, LISTED.nameChars));
  return {
    attempt,
    tree: candidate.tree,
    checks: {
      passed: names(checksThat('passed', verification)),
      failed: names([...checksThat('failed', verification), ...secretsVerdict(proof)]),
      unverified: names(checksThat('unverified', verification)),
    },
    proof: proof
      ? {
          grade: gradeOf(proof, verification),
          reproduced: proof.reproduced.length,
          doubts: [...new Set(proof.doubts.map(({ kind }) => kind))].toSorted(),
          mutants: { tried: proof.mutants.tried, survived: proof.mutants.survived.length },
        }
      : null,
    diff,
  };
}

/** The result of each author's tests on one attempt. */
export function resultsOn({ suites }: Pick<Evidence, 'suites'>, attempt: number) {
  return suites.flatMap(({ author, results }) =>
    results.filter((each) => each.attempt === attempt).map((each) => ({ ...each, author })),
  );
}
