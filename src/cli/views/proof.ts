import { diffLines } from '../../domain/render/diff-lines.js';
import {
  describeSurvivor,
  firstEntries,
  PROOF_TITLES,
  proofFigures,
  whyNothingTried,
} from '../../domain/render/proof-words.js';
import { lines, paragraphs } from '../../domain/text.js';
import { type Doubt, type GradedProof, placeOf } from '../../domain/verdicts/proof.js';
import { colour } from '../terminal.js';
import { list, prose } from './parts.js';

const LISTED = 5;
const LISTED_DOUBTS = 10;

const GRADE_COLOUR = {
  proved: 'green',
  tested: 'cyan',
  doubtful: 'yellow',
  unchecked: 'yellow',
} as const;

const LINE_COLOUR = { added: 'green', removed: 'red', kept: 'reset', note: 'dim' } as const;

export function gradeView(proof: GradedProof): string {
  const grade = colour[GRADE_COLOUR[proof.grade]](colour.bold(proof.grade));
  return `${grade}: ${whyNothingTried(proof) ?? proofFigures(proof)}`;
}

function doubtView(doubt: Doubt): string {
  const place = placeOf(doubt);
  return place ? `${colour.yellow(place)}: ${doubt.text}` : doubt.text;
}

export function doubtsView({ doubts }: GradedProof, most = LISTED_DOUBTS): string {
  return list(colour.yellow(PROOF_TITLES.doubts), firstEntries(doubts.map(doubtView), most));
}

/** What else a person should know, besides the grade and the doubts. */
export function remarksView(proof: GradedProof, most = LISTED): string {
  if (whyNothingTried(proof)) return '';
  const survivors = proof.mutants.survived.map(describeSurvivor);
  return paragraphs(
    list(PROOF_TITLES.changedExpectations, firstEntries(proof.changedExpectations, most)),
    list(PROOF_TITLES.survived, firstEntries(survivors, most)),
    list(PROOF_TITLES.untried, proof.untried),
  );
}

/** The edits behind the changed expectations. They are never wrapped. */
export function expectationDiffsView({ expectationDiffs }: GradedProof): string {
  return paragraphs(
    ...expectationDiffs.map(({ path, diff }) =>
      lines(
        colour.bold(`The edit to ${path}`),
        ...diffLines(diff).map(({ kind, text }) => `  ${colour[LINE_COLOUR[kind]](text)}`),
      ),
    ),
  );
}

/** All of a proof. */
export function proofView(proof: GradedProof): string {
  return paragraphs(
    prose(`${colour.bold('Proof')}, ${gradeView(proof)}`),
    doubtsView(proof, Infinity),
    list(PROOF_TITLES.reproduced, proof.reproduced),
    remarksView(proof, Infinity),
    expectationDiffsView(proof),
  );
}
