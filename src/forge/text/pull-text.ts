// A pull request's description, in the repository's own template.
import type { Digest } from '../../domain/forge/digest.js';
import { type ForgeSpec, type IssueRef, referenceTo } from '../../domain/forge/forge.js';
import { paragraphs } from '../../domain/text.js';
import { page } from './markdown.js';
import {
  conditionsPart,
  doubtsPart,
  partsPart,
  planPart,
  reviewPart,
  verificationPart,
} from './reports.js';
import { fillTemplate } from './template.js';
import { keptPart, proofText } from './kept-parts.js';

const SUMMARY = /summary|description|overview|what|why|motivation|purpose|changes|概要/i;

/** The template, filled with a summary of the change and with the run's evidence. */
export function description(
  template: string,
  title: string,
  summary: string,
  digest: Digest,
  isKept = false,
) {
  const evidence = isKept ? keptPart('proof', proofText(digest)) : verificationPart(digest);
  return fillTemplate(template, [
    { title, fits: SUMMARY, text: summary },
    { title: 'Verification', fits: /test|verif|validat|テスト/i, text: evidence },
    { title: 'Review', fits: /^review$/i, text: isKept ? '' : reviewPart(digest) },
  ]);
}

/** The lines that tie a pull request to its issues. It closes only those that it has `finished`. */
export function linksOf({ ticket, pull, origin }: ForgeSpec, finished: IssueRef[]): string[] {
  const isPartial = ticket && !finished.some(({ url }) => url === ticket.issue.url);
  return [
    ...(isPartial ? [`Part of ${referenceTo(ticket.issue, origin)}`] : []),
    ...finished.map((issue) => `Closes ${referenceTo(issue, origin)}`),
    ...(pull ? [`Follows up ${referenceTo(pull, origin)}`] : []),
  ];
}

/** The `links` and word of any doubt go first, where no template can hide them. `isKept`: by a watcher. */
export function pullBody(
  digest: Digest,
  template: string,
  links: string[],
  isKept = false,
): string {
  const plan = paragraphs(planPart(digest), partsPart(digest), conditionsPart(digest));
  return page(
    links.join('\n'),
    isKept ? keptPart('doubts', doubtsPart(digest)) : doubtsPart(digest),
    description(template, 'Plan', plan, digest, isKept),
    `Made by Quintet, in the run \`${digest.id}\`.`,
  );
}
