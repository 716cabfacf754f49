// What a run of `quintet verify` adds to a status.
import type { RunStatus } from '../../client/index.js';
import { verdictWord } from '../../domain/render/verify-words.js';
import { lines, paragraphs } from '../../domain/text.js';
import { type CheckVerdict, describeFailures } from '../../domain/verdicts/verification.js';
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

/** The last lines of the status, so that a CI job's log ends in the verdict. */
export function verdictView(status: RunStatus): string {
  const { id, verifies, result } = status;
  const { review, objections = [], passed } = verifies ?? {};
  const couldNotRun = status.verification?.checks.some(({ outcome }) => outcome === 'unverified');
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
      prose([word, ...objections].join('  ')),
      !passed &&
        fields({
          'The details': colour.cyan(`quintet show ${id}`),
          'What ran': colour.cyan(`quintet logs ${id}`),
          'What is missing': couldNotRun && colour.cyan('quintet doctor'),
        }),
    ),
  );
}
