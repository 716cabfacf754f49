// What a run of `quintet verify` adds to a status.
import type { RunStatus } from '../../client/index.js';
import { verdictWord } from '../../domain/render/verify-words.js';
import { lines, paragraphs } from '../../domain/text.js';
import {
  checksThat,
  type CheckVerdict,
  couldNotStart,
  describeFailures,
} from '../../domain/verdicts/verification.js';
import { colour } from '../terminal.js';
import { fields, list, lists, prose } from './parts.js';

/** A pull request that has no run. */
export interface Unjudged {
  pr: number | string;
  error: string;
}

export const isStatus = (each: RunStatus | Unjudged): each is RunStatus => 'id' in each;

export const unjudgedView = ({ pr, error }: Unjudged) => `${colour.red(`--pr ${pr}:`)} ${error}`;

export const redChecksView = (red: CheckVerdict[]) => list('Red checks', red.map(describeFailures));

const UNSHOWN = 'No test was shown to fail without this change. To insist on one: --require proved';

/** The last lines of the status, so that a CI job's log ends in the verdict. */
export function verdictView(status: RunStatus): string {
  const { id, verifies, verification, result, proof } = status;
  const { review, objections = [], passed } = verifies ?? {};
  const unverified = checksThat('unverified', verification);
  // `doctor` looks for the set-up's programs, but does not run it.
  const brokenSetup = unverified.some((check) => check.name === 'setup' && !couldNotStart(check));
  const isUnshown = passed && proof?.grade === 'tested' && proof.mutants.tried > 0;
  const tone = passed ? (result?.verified ? 'green' : 'yellow') : 'red';
  const word = colour[tone](colour.bold(verdictWord(status).toUpperCase()));
  return paragraphs(
    review && prose(`${colour.bold(`Review: ${review.verdict}.`)} ${review.summary}`),
    lists({
      Findings: review?.findings.map(
        ({ id, path, line, problem, fix }) =>
          `${id} ${path}${line ? `:${line}` : ''}: ${problem}\nFix: ${fix}`,
      ),
      Nits: review?.nits,
    }),
    lines(
      prose([word, ...objections, ...(isUnshown ? [UNSHOWN] : [])].join('  ')),
      !passed &&
        fields({
          'The details': colour.cyan(`quintet show ${id}`),
          'What ran': colour.cyan(`quintet logs ${id}`),
          'What is missing': unverified.length > 0 && !brokenSetup && colour.cyan('quintet doctor'),
          'To mend it':
            brokenSetup &&
            'Make the set-up pass on the base, or give another `setup` in quintet.yaml.',
        }),
    ),
  );
}
