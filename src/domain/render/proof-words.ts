// The words for a proof, which every face shares.
import type { PlanKind } from '../handoffs/handoffs.js';
import { plural } from '../text.js';
import { type Grade, type GradedProof, placeOf, type Survivor } from '../verdicts/proof.js';

export const GRADE_MEANINGS: Record<Grade, string> = {
  proved: 'The checks pass, a test fails without the change, and the experiments left no doubt.',
  tested: 'The checks pass, but no test was shown to fail without the change.',
  doubtful: 'The experiments found something that a person should look at.',
  unchecked: 'The checks do not vouch for the change.',
};

export const PROOF_TITLES = {
  doubts: 'Doubts',
  reproduced: 'Tests that went from red to green',
  changedExpectations: 'Old tests whose expectations changed',
  survived: 'Mutants that no test caught',
  untried: 'Not tried',
};

export const MAY_CHANGE_TITLE = 'Old tests whose expectations may change';

/** A plan's kind, with what approving it asks of the proof. */
export function describeKind(kind: PlanKind): string {
  const needsTest = kind === 'fix' || kind === 'feature';
  return `${kind}: it needs ${needsTest ? 'a' : 'no'} test that fails without the change`;
}

const REST = /^\((\d+) more\)$/;

/** How many tests a list stands for. A long one ends in an entry that counts the rest. */
export function countTests(ids: readonly string[]): number {
  const rest = REST.exec(ids.at(-1) ?? '');
  return rest ? ids.length - 1 + Number(rest[1]) : ids.length;
}

/** The first entries of a list, and a last one that counts all the others. */
export function firstEntries(entries: readonly string[], most: number): string[] {
  if (entries.length <= most + 1) return [...entries];
  return [...entries.slice(0, most), `(${countTests(entries) - most} more)`];
}

export const mutationOf = ({ change, unconfirmed }: Survivor) =>
  unconfirmed ? `${change} (unconfirmed)` : change;

export const describeSurvivor = (survivor: Survivor) =>
  `${placeOf(survivor)}: ${mutationOf(survivor)}`;

function mutantsCaught({ tried, survived }: GradedProof['mutants']): string {
  const caught = tried - survived.length;
  return `${caught} of ${plural(tried, 'mutant')} ${caught === 1 || tried === 1 ? 'was' : 'were'} caught`;
}

/** What a proof comes to, in figures. It holds nobody's text, so it is safe anywhere. */
export function proofFigures(proof: GradedProof): string {
  const { grade, doubts, mutants, untried } = proof;
  const reproduced = countTests(proof.reproduced);
  return [
    doubts.length > 0 && plural(doubts.length, 'doubt'),
    grade === 'unchecked' && 'the checks do not vouch for it',
    reproduced > 0
      ? `${plural(reproduced, 'test')} went from red to green`
      : 'no test was seen to go from red to green',
    mutants.tried > 0 && mutantsCaught(mutants),
    untried.length > 0 && 'not everything was tried',
  ]
    .filter(Boolean)
    .join('; ');
}

/** Such as `proved: 2 tests went from red to green; 7 of 8 mutants were caught`. */
export const proofLine = (proof: GradedProof) => `${proof.grade}: ${proofFigures(proof)}`;

/** Why nothing was tried, if that is all that there is to say of a proof. */
export function whyNothingTried(proof: GradedProof): string | null {
  const { doubts, reproduced, changedExpectations, mutants, untried } = proof;
  const found = doubts.length + reproduced.length + changedExpectations.length + mutants.tried;
  return found === 0 && untried.length === 1 ? (untried[0] ?? null) : null;
}
