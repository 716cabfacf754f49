// Finds the two trees to compare, for one round's diff or for a follow-up's own.
import { InputError } from '../errors.js';
import type { RoundRecord, RoundStart } from '../run/records.js';

/** With neither field, the whole change. */
export interface ChangePart {
  /** What this round changed by itself. */
  round?: number;
  /** What a follow-up changed by itself. Any other run's change is all its own. */
  own?: boolean;
}

interface Recorded {
  rounds: RoundRecord[];
  starts?: RoundStart[];
}

/** The files that a round was judged on, or else those that its implementer left. */
export function treeOfRound({ review, verification, proof, tree }: RoundRecord) {
  return verification?.tree ?? review?.tree ?? proof?.tree ?? tree;
}

export const roundsWithFiles = (rounds: RoundRecord[]) => rounds.filter(treeOfRound);

/** An end that is absent is that of the whole change. */
export function endsOf(
  { rounds, starts = [] }: Recorded,
  { round, own }: ChangePart,
): { from?: string; to?: string } {
  if (round === undefined) {
    return own ? { from: starts.findLast(({ branch }) => branch)?.branch } : {};
  }
  if (own) {
    throw new InputError(
      "A round and the follow-up's own change are different parts.",
      'Ask for one, and not both.',
    );
  }

  const known = roundsWithFiles(rounds);
  const index = known.findIndex((each) => each.round === round);
  const [before, asked] = [known[index - 1], known[index]];
  if (!asked) {
    const numbers = known.map((each) => each.round).join(', ') || 'none';
    throw new InputError(
      `The run has no files of round ${round}. Its rounds: ${numbers}.`,
      'Name one of them, or leave the round out.',
    );
  }
  const start = starts.findLast((each) => each.round <= round && each.round > (before?.round ?? 0));
  return { from: start?.tree ?? (before && treeOfRound(before)), to: treeOfRound(asked) };
}
