// What the roles are told of the proof, before it runs and after.
import { describeSurvivor } from '../../domain/render/proof-words.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { fenced, paragraphs } from '../../domain/text.js';
import { describeDoubt, type Doubt, type Proof } from '../../domain/verdicts/proof.js';
import { brief } from '../briefs.js';
import { bullets, section } from '../markup.js';

/** An implementer that sees many of the tester's tests fits its code to them. */
const TESTER_DOUBTS_SHOWN = 3;
const SURVIVORS_SHOWN = 20;

export function proofNoticeSection({ proof }: RunSpec): string {
  return proof ? section('What will be tried', brief('proof')) : '';
}

const survivorLines = ({ mutants }: Proof) =>
  mutants.survived.slice(0, SURVIVORS_SHOWN).map(describeSurvivor);

export function doubtsSection(doubts: Doubt[] = [], proof?: Proof): string {
  if (doubts.length === 0 || !proof) return '';
  const ofTester = doubts.filter(({ kind }) => kind === 'tester');
  const hidden = ofTester.slice(TESTER_DOUBTS_SHOWN);
  return section(
    'Doubts about your change',
    'Quintet ran experiments on your tests, and these are left. Mend each, or keep your change and say why in your summary: the person then sees the doubt beside the commit. They need no entry in `fixes`.',
    bullets(doubts.filter((doubt) => !hidden.includes(doubt)).map(describeDoubt)),
    ofTester.length > 0 &&
      `The tester wrote its tests from the plan, and they are not in your checkout. Mend the behaviour, and not the one case.${hidden.length > 0 ? ` ${hidden.length} more are red.` : ''}`,
    bullets(survivorLines(proof), 'No test noticed when these lines were broken:'),
  );
}

/** `testerDiff` has the tester's tests, when some are red. */
export function proofEvidenceSection(title: string, proof: Proof | null, testerDiff?: string) {
  if (!proof) return '';
  return section(
    title,
    'Quintet found this by running the tests. It is evidence: see whether it still holds, and raise a finding where it shows a defect. Your approval does not remove a doubt.',
    bullets(proof.reproduced.slice(0, 20), 'Red on the old code, and green with the change:'),
    bullets(proof.doubts.map(describeDoubt), 'Doubts:') || 'There is no doubt.',
    bullets(proof.changedExpectations.slice(0, 20), 'Red as the base wrote them:'),
    bullets(survivorLines(proof), 'No test noticed when these lines were broken:'),
    bullets(proof.untried, 'Not tried:'),
    testerDiff &&
      paragraphs(
        "The tester wrote these tests without seeing the change. If a red one contradicts the plan, list it in `wrongTests`, with the plan's own words that it contradicts. That alone removes its doubt. Do not quote these tests in a finding.",
        bullets(
          proof.doubts.flatMap(({ kind, test }) => (kind === 'tester' && test ? test : [])),
          'The ids of the red ones:',
        ),
        fenced(testerDiff, 'diff'),
      ),
  );
}
