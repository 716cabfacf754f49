import { gradedProof } from '../run/progress/doubts.js';
import type { RoundRecord } from '../run/records.js';
import type { GradedProof } from '../verdicts/proof.js';

/** A round's proof as the status had it: graded, and less the tester's tests that were ruled wrong. */
export function proofOfRound(round: RoundRecord, all: RoundRecord[]): GradedProof | null {
  const earlier = all.filter((each) => each.round < round.round);
  const wrongTests = earlier.flatMap(({ review }) => review?.wrongTests ?? []);
  return gradedProof({ wrongTests }, round);
}
