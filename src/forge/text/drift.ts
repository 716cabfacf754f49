// Whether a pull request's title and body still describe its whole change. It compares words, and
// asks no model.
import type { Digest } from '../../domain/forge/digest.js';
import type { Drift } from '../../domain/forge/forge.js';
import { clip, firstOf, oneLine, paragraphs, someOf } from '../../domain/text.js';
import { inline, list } from './markdown.js';
import { description } from './pull-text.js';

/** From where the pull request left its base, to the run's commit. */
export interface WholeChange {
  /** The oldest first. */
  subjects: string[];
  files: string[];
  /** Files that its commits touched, and that end as they began. */
  undone: string[];
}

const DRAFT_CHARS = 20_000;
const LISTED = 50;
const STEM_CHARS = 5;
const FILLER = new Set(
  'the and for with from into that this when not add adds use make fix fixes update change'.split(
    ' ',
  ),
);
const HOUSEKEEPING =
  /^(fixup!|squash!|amend!|wip\b|(address|apply)\b.*\b(review|feedback|comments?|suggestions?)\b)/i;
const CLOSING = /\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +\S{0,300}?(#|\/issues\/)\d+/gi;

function stemsOf(text: string): string[] {
  const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
  const words = [...segmenter.segment(text.toLowerCase().replaceAll(/[_.]/g, ' '))]
    .filter(({ isWordLike, segment }) => isWordLike && !/^\w{1,2}$/.test(segment))
    .map(({ segment }) => segment)
    .filter((word) => !FILLER.has(word));
  return words.map((word) => word.replace(/(ing|ed|es|e|s)$/, '').slice(0, STEM_CHARS));
}

/** The share of a subject's words that are among `stems`. */
function shareIn(stems: Set<string>, subject: string): number {
  const own = stemsOf(subject.replace(/^\w+(\(.*?\))?!?: /, ''));
  return own.length === 0 ? 1 : own.filter((stem) => stems.has(stem)).length / own.length;
}

export function driftOf(
  pull: { url: string; title: string; body: string },
  change: WholeChange,
  { digest, template }: { digest: Digest; template: string },
): Drift | null {
  const body = pull.body.replaceAll(/<!--[^]*?(-->|$)/g, '');
  const mentioned = new Set(stemsOf(`${pull.title}\n${body}`));
  const subjects = change.subjects.filter((subject) => !HOUSEKEEPING.test(subject));
  const unmentioned = subjects.filter((subject) => shareIn(mentioned, subject) < 0.5);
  const stale = change.undone.filter((file) => body.includes(file));
  const titleFits =
    shareIn(new Set(stemsOf([...subjects, ...change.files].join('\n'))), pull.title) > 0;
  const reasons = [
    ...(titleFits ? [] : ['Its title names nothing that is in the change.']),
    ...unmentioned.slice(-10).map((subject) => `It does not mention: ${oneLine(subject)}`),
    ...(stale.length > 0 ? [`It names files that no longer change: ${someOf(stale)}`] : []),
  ];
  if (reasons.length === 0) return null;

  const summary = paragraphs(
    list('Changes', firstOf(subjects, LISTED)),
    list('Files', firstOf(change.files, LISTED)),
  );
  const filled = description(template, 'Summary', summary, digest);
  return {
    url: pull.url,
    reasons,
    title: titleFits ? pull.title : inline(subjects[0] ?? digest.description, 200),
    // Its author chose what it closes, and a new description should not undo that.
    body: clip(paragraphs(body.match(CLOSING)?.join('\n'), filled), DRAFT_CHARS),
  };
}
