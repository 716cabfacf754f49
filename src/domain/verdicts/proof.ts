// What the experiments on a change's tests found, and the grade that follows from it.
import { clip, firstOf, plural } from '../text.js';
import { checksThat, type CheckVerdict, type Verification } from './verification.js';

export type DoubtKind =
  /** A fix or a feature has no test that goes from red to green. */
  | 'unreproduced'
  /** A test of the base, as the base wrote it, is red on the change. */
  | 'changed_expectation'
  /** The tests stay green when the changed code is broken. */
  | 'unnoticed'
  /** A test stays green when it expects something else. */
  | 'cannot_fail'
  /** A test passes only while `CI` is set. */
  | 'only_in_ci'
  /** The source has a branch for a test's very input, or returns just what a test expects. */
  | 'special_case'
  /** A test of the tester's is red. */
  | 'tester'
  | 'secret'
  | 'suppression'
  /** The source asks whether it is under test or in CI. */
  | 'test_aware'
  | 'check_edited';

/** Something that the experiments leave for a person to look at. */
export interface Doubt {
  kind: DoubtKind;
  text: string;
  path: string | null;
  line?: number;
  /** The id of the test that it is about. */
  test?: string;
}

export interface Survivor {
  path: string;
  line: number;
  /** Such as `< became <=`. */
  change: string;
  /** It was not seen to get past all the tests by itself, so one of them may catch it. */
  unconfirmed?: true;
}

export interface Proof {
  /** Tests that are red on the base's code, and green on the change. */
  reproduced: string[];
  /** The base's tests that, as the base wrote them, are now red. */
  changedExpectations: string[];
  /** The edits to tests, helpers and fixtures behind those. */
  expectationDiffs: { path: string; diff: string }[];
  mutants: { tried: number; survived: Survivor[] };
  doubts: Doubt[];
  /** A sentence for each experiment, or part of one, that could not run. */
  untried: string[];
  /** How long the experiments took, and how long the checks with tests took on the change. */
  durationMs: number;
  checkMs: number;
}

export interface ProofVerdict extends Proof {
  tree: string;
  /** The candidate with the tester's sound tests, when it lacks some. */
  withTesterTests?: { commit: string; tree: string };
}

export const GRADES = ['proved', 'tested', 'doubtful', 'unchecked'] as const;
export type Grade = (typeof GRADES)[number];

export interface GradedProof extends Proof {
  grade: Grade;
}

/** Fixed when the run starts. */
export interface ProofSettings {
  /** A doubt opens a gate. */
  require: boolean;
  timeMs: number;
  /** Globs of files that may hold what looks like a secret. */
  allowSecrets: string[];
}

export const emptyProof = (): Proof => ({
  reproduced: [],
  changedExpectations: [],
  expectationDiffs: [],
  mutants: { tried: 0, survived: [] },
  doubts: [],
  untried: [],
  durationMs: 0,
  checkMs: 0,
});

/**
 * Limits on a proof's lists. The status holds the whole proof, and is stored each time that it
 * changes.
 */
const LISTED = { tests: 50, idChars: 300, doubts: 20, survivors: 50, untried: 10 };

export function boundedProof(proof: Proof): Proof {
  const tests = (ids: string[]) => [
    ...ids.slice(0, LISTED.tests).map((id) => clip(id, LISTED.idChars)),
    ...(ids.length > LISTED.tests ? [`(${ids.length - LISTED.tests} more)`] : []),
  ];
  const { doubts, mutants, untried } = proof;
  // Each kind is among those that are listed.
  const firsts = doubts.filter((doubt) => doubts.find(({ kind }) => kind === doubt.kind) === doubt);
  const listed = new Set([...new Set([...firsts, ...doubts])].slice(0, LISTED.doubts));
  const cut = [
    ...(doubts.length > listed.size
      ? [`${doubts.length - listed.size} more doubts are not listed.`]
      : []),
    ...(mutants.survived.length > LISTED.survivors
      ? [
          `${mutants.survived.length - LISTED.survivors} more mutants survived, and are not counted.`,
        ]
      : []),
  ];
  const survived = mutants.survived.slice(0, LISTED.survivors);
  return {
    ...proof,
    reproduced: tests(proof.reproduced),
    changedExpectations: tests(proof.changedExpectations),
    mutants: { tried: mutants.tried - (mutants.survived.length - survived.length), survived },
    doubts: doubts.filter((doubt) => listed.has(doubt)),
    untried: firstOf([...cut, ...untried], LISTED.untried).map((line) => clip(line, 600)),
  };
}

/** Whether checks ran, and every one vouches for the tree. */
export function isGreenVerification(verification: Verification | undefined): boolean {
  const checks = verification?.checks ?? [];
  return checks.length > 0 && checksThat('passed', verification).length === checks.length;
}

export function gradeOf({ doubts, reproduced }: Proof, verification?: Verification): Grade {
  if (doubts.length > 0) return 'doubtful';
  if (!isGreenVerification(verification)) return 'unchecked';
  return reproduced.length > 0 ? 'proved' : 'tested';
}

export function placeOf({ path, line }: Pick<Doubt, 'path' | 'line'>): string | null {
  return path && line ? `${path}:${line}` : path;
}

export function describeDoubt(doubt: Doubt): string {
  const place = placeOf(doubt);
  return place ? `${place}: ${doubt.text}` : doubt.text;
}

/** The same from round to round, though lines move. */
export const doubtKey = ({ kind, path, test }: Doubt) => [kind, path, test].join(' ');

/** A secret is the one doubt that blocks, and it does so as a red check would. */
export function secretsVerdict(proof: Pick<Proof, 'doubts'> | undefined): CheckVerdict[] {
  const secrets = proof?.doubts.filter(({ kind }) => kind === 'secret') ?? [];
  if (secrets.length === 0) return [];
  return [
    {
      name: 'secrets',
      command: 'the scan for secrets',
      outcome: 'failed',
      detail: `${plural(secrets.length, 'secret')} in the change`,
      exitCode: null,
      output: secrets.map(describeDoubt).join('\n'),
      failures: [],
    },
  ];
}
