// What becomes of a proof's doubts from round to round.
import {
  type Doubt,
  doubtKey,
  type GradedProof,
  gradeOf,
  type ProofVerdict,
} from '../../verdicts/proof.js';
import type { Verification } from '../../verdicts/verification.js';

/** A test of the tester's that the reviewer has shown to contradict the plan. */
export interface WrongTest {
  test: string;
  quote: string;
  why: string;
}

export interface DoubtsState {
  /** The keys of the doubts that the implementer has had. */
  raisedDoubts?: string[];
  /** From the reviews of earlier rounds. */
  wrongTests?: WrongTest[];
}

interface Judged {
  proof?: ProofVerdict;
  verification?: Verification;
  review?: { wrongTests?: WrongTest[] };
}

export function wrongTestsIn(state: DoubtsState, round: Judged | null): WrongTest[] {
  return [...(state.wrongTests ?? []), ...(round?.review?.wrongTests ?? [])];
}

/** A tester's wrong test is the only doubt that an agent can remove. */
export function openDoubts(state: DoubtsState, round: Judged | null): Doubt[] {
  const wrong = new Set(wrongTestsIn(state, round).map(({ test }) => test));
  const doubts = round?.proof?.doubts ?? [];
  return doubts.filter(({ kind, test = '' }) => kind !== 'tester' || !wrong.has(test));
}

/**
 * The doubts that the implementer has not been given yet. Secrets are left out, because they reach
 * it as a red check.
 */
export function newDoubts(state: DoubtsState, round: Judged): Doubt[] {
  return openDoubts(state, round).filter(
    (doubt) => doubt.kind !== 'secret' && !state.raisedDoubts?.includes(doubtKey(doubt)),
  );
}

export function gradedProof(state: DoubtsState, round: Judged | null): GradedProof | null {
  if (!round?.proof) return null;
  const { tree: _tree, withTesterTests: _joined, ...found } = round.proof;
  const proof = { ...found, doubts: openDoubts(state, round) };
  return { grade: gradeOf(proof, round.verification), ...proof };
}
