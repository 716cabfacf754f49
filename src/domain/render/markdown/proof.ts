// A proof in Markdown, for a pull request, a comment or a CI job's summary. The change's author
// chose its paths, test ids and diffs, so none of them may act as markup.
import { clip, codeSpan, fenced, oneLine, paragraphs, plural, printable } from '../../text.js';
import { type Doubt, type GradedProof, placeOf } from '../../verdicts/proof.js';
import { defuse } from '../inert-text.js';
import {
  firstEntries,
  GRADE_MEANINGS,
  mutationOf,
  PROOF_TITLES,
  proofFigures,
  whyNothingTried,
} from '../proof-words.js';

const LISTED = 10;
const LISTED_DOUBTS = 20;
const SHOWN_DIFFS = 5;
const DIFF_CHARS = 2000;
const NAME_CHARS = 200;
const SENTENCE_CHARS = 600;

/** Inline markup, and what would open a block at the start of a list's item. */
const MARKUP = /[\\`*_~[\]|$]|^[#>+=-]|(?<=^\d+)[.)]/g;
/** Where a bare address would become a link. */
const ADDRESS = /:(?=\/\/)|www(?=\.)/gi;

export const plain = (text: string) =>
  oneLine(printable(text), SENTENCE_CHARS)
    .replaceAll(MARKUP, String.raw`\$&`)
    .replaceAll(ADDRESS, '$&\u200B');

export const code = (text: string) => codeSpan(oneLine(printable(text), NAME_CHARS));

export function list(title: string, items: string[], most = LISTED): string {
  const rows = firstEntries(items, most).map((item) => `- ${item}`);
  return items.length > 0 ? `**${title}**\n\n${rows.join('\n')}` : '';
}

/** Shortened first, because the entry that counts the rest is not known as one inside a span. */
const tests = (title: string, ids: string[]) => list(title, firstEntries(ids, LISTED).map(code));

function doubtItem(doubt: Doubt): string {
  const place = placeOf(doubt);
  return `${place ? `${code(place)}: ` : ''}${plain(doubt.text)}`;
}

function diffs(all: GradedProof['expectationDiffs']): string {
  const rest = all.length - SHOWN_DIFFS;
  return paragraphs(
    ...all
      .slice(0, SHOWN_DIFFS)
      .flatMap(({ path, diff }) => [code(path), fenced(clip(printable(diff), DIFF_CHARS), 'diff')]),
    rest > 0 && `The edits to ${plural(rest, 'more file')} are left out.`,
  );
}

/** It has no heading, so that it fits under any. */
export function proofMarkdown(proof: GradedProof): string {
  const { grade, doubts, mutants } = proof;
  const reason = whyNothingTried(proof);
  if (reason) return defuse(`**Proof: ${grade}.** ${GRADE_MEANINGS[grade]} ${plain(reason)}`);

  const survivors = mutants.survived.map(
    (survivor) => `${code(`${survivor.path}:${survivor.line}`)}: ${code(mutationOf(survivor))}`,
  );
  return defuse(
    paragraphs(
      `**Proof: ${grade}.** ${GRADE_MEANINGS[grade]} In short: ${proofFigures(proof)}.`,
      list(PROOF_TITLES.doubts, doubts.map(doubtItem), LISTED_DOUBTS),
      tests(PROOF_TITLES.reproduced, proof.reproduced),
      tests(PROOF_TITLES.changedExpectations, proof.changedExpectations),
      diffs(proof.expectationDiffs),
      list(PROOF_TITLES.survived, survivors),
      list(PROOF_TITLES.untried, proof.untried.map(plain)),
    ),
  );
}
