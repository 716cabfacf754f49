// A change that was made elsewhere, put before the judges: what is judged, and what counts against it.
import type { Review } from '../handoffs/handoffs.js';
import { pick } from '../pick.js';
import { plural, someOf } from '../text.js';
import { type Grade, GRADES, isGreenVerification } from '../verdicts/proof.js';
import { checksThat } from '../verdicts/verification.js';
import type { ChangeSummary } from './checkout.js';
import { gradedProof } from './progress/doubts.js';
import type { RunResult } from './result.js';
import type { Round } from './progress/rounds.js';
import type { VerifySpec } from './spec.js';

export interface Verifies {
  /** What is judged, for the person. */
  label: string;
  commit: string;
  /** Null until the run is done. */
  passed: boolean | null;
  /** Why it did not pass. */
  objections: string[];
  /** Absent without `--review`, and null until it is in. */
  review?: Pick<Review, 'verdict' | 'summary' | 'findings' | 'nits'> | null;
}

const isBelow = (grade: Grade, least: Grade) => GRADES.indexOf(grade) > GRADES.indexOf(least);

/**
 * Why the change does not pass. `verify` opens no gate for an unverified check, so that counts
 * against it too.
 */
function objectionsTo(round: Round, least?: Grade): string[] {
  const { verification, review } = round;
  const proof = gradedProof({}, round);
  const [grade, doubts] = [proof?.grade ?? 'unchecked', proof?.doubts.length ?? 0];
  return [
    ...checksThat('failed', verification).map(({ name }) => `${name} failed.`),
    ...checksThat('unverified', verification).map(({ name }) => `${name} is unverified.`),
    ...(doubts > 0 ? [`The proof leaves ${plural(doubts, 'doubt')}.`] : []),
    ...(review && review.verdict !== 'approved' ? ['The reviewer did not approve.'] : []),
    ...(least && isBelow(grade, least) ? [`The grade is ${grade}, and ${least} is required.`] : []),
  ];
}

export function verifiesOf(
  spec: VerifySpec,
  round: Round,
  { done, reviews }: { done: boolean; reviews: boolean },
): Verifies {
  const objections = done ? objectionsTo(round, spec.require) : [];
  const { review } = round;
  return {
    label: spec.label,
    commit: spec.candidate.commit,
    passed: done ? objections.length === 0 : null,
    objections,
    ...(reviews && {
      review: review ? pick(review, ['verdict', 'summary', 'findings', 'nits']) : null,
    }),
  };
}

export const NOTHING_TESTED =
  'NOTHING WAS TESTED: no check was found. List `checks` in quintet.yaml, or have this fail with --require tested.';

export function verifyResultOf(change: ChangeSummary, { verification, proof }: Round): RunResult {
  // The proof lists those already, and doubts any that has no replacement.
  const vanished = verification?.vanished.filter((id) => !proof?.changedExpectations.includes(id));
  const named = (label: string, ids: string[] = []) =>
    ids.length > 0 ? [`${label}: ${someOf(ids, 10)}`] : [];
  return {
    ...change,
    verified: isGreenVerification(verification),
    unresolved: [
      ...named('Red, as at the base', verification?.knownFailures),
      ...named('Flaky', verification?.flaky),
      ...named('No longer run', vanished),
      ...named('Red at the base, and no longer run', verification?.dropped),
    ],
  };
}
