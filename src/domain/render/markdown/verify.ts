// What `quintet verify` found, for a CI job's summary.
import type { RunStatus } from '../../run/status.js';
import { NOTHING_TESTED } from '../../run/verifying.js';
import { fenced, paragraphs, plural, printable } from '../../text.js';
import { placeOf } from '../../verdicts/proof.js';
import { type CheckVerdict, describeFailures } from '../../verdicts/verification.js';
import { defuse } from '../inert-text.js';
import { code, list, plain, proofMarkdown } from './proof.js';
import { verdictWord } from '../verify-words.js';

const LISTED = 30;

function reviewMarkdown(review: NonNullable<RunStatus['verifies']>['review']): string {
  if (!review) return '';
  const findings = review.findings.map(
    ({ path, line, problem, fix }) =>
      `${code(placeOf({ path, line: line ?? undefined }) ?? '')}: ${plain(problem)} Fix: ${plain(fix)}`,
  );
  return paragraphs(
    `**Review: ${review.verdict.replace('_', ' ')}.** ${plain(review.summary)}`,
    list('Findings', findings, LISTED),
    list('Nits', review.nits.map(plain)),
  );
}

/** `red` has the checks that did not pass, with their output. */
export function verifyMarkdown(status: RunStatus, red: CheckVerdict[]): string {
  const { verifies, verification, proof, result, error, gates } = status;
  const { stat } = result ?? {};
  const checks = (verification?.checks ?? []).map(
    ({ name, outcome, detail }) => `${code(name)}: ${outcome} (${plain(detail)})`,
  );
  const ends = `${code(verifies?.commit.slice(0, 7) ?? '')} on ${code(status.base.slice(0, 7))}`;
  const warnings = status.warnings.filter((warning) => warning !== NOTHING_TESTED);
  return defuse(
    paragraphs(
      `## Quintet verify: ${verdictWord(status)}`,
      `Judged ${plain(verifies?.label ?? '')}: ${ends}${stat ? `, ${plural(stat.files, 'file')}, +${stat.insertions} -${stat.deletions}` : ''}.`,
      status.warnings.includes(NOTHING_TESTED) && `> [!WARNING]\n> ${NOTHING_TESTED}`,
      error && plain(error),
      ...gates.map(({ text }) => plain(text)),
      list('Why', (verifies?.objections ?? []).map(plain)),
      list('Checks', checks, LISTED),
      ...red.map((check) => fenced(printable(describeFailures(check)))),
      proof && proofMarkdown(proof),
      reviewMarkdown(verifies?.review),
      list('Also', [...(result?.unresolved ?? []), ...warnings].map(plain)),
    ),
  );
}
