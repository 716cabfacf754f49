// The person's comments on a run's lines, until they are sent.
import type { RunStatus } from '../../../../client/index.js';
import { isWatched } from '../../../../domain/landing/delivery.js';
import { hasBranch, hasEnded } from '../../../../domain/run/status.js';
import { oneLine } from '../../../../domain/text.js';
import { draftAt, setDraft, useDraft } from '../../drafts.js';
import type { Line } from '../changes/patch.js';

const QUOTED_CHARS = 200;

export interface Comment {
  id: string;
  path: string;
  /** The files in which its lines are counted. */
  asOf: string;
  line?: number;
  endLine?: number;
  /** The text of its last line, by which it keeps its place when other lines change. */
  quote?: string;
  /** The line that it is about, if the change has removed that. `line` is then the one above. */
  removed?: Pick<Line, 'before' | 'text'>;
  text: string;
}

export const canFollowUp = (status: RunStatus) =>
  isWatched(status.delivery) || (hasBranch(status) && !status.checkpoints);

/** A run that is still at work gets them as a message. */
export const takesComments = (status: RunStatus) =>
  canFollowUp(status) || (!hasEnded(status) && !status.verifies && !status.result);

export function placeText({ line, endLine }: Comment): string {
  if (line === undefined) return 'the file';
  return endLine ? `lines ${line} to ${endLine}` : `line ${line}`;
}

const quoted = (line: string) => `\`${oneLine(line, QUOTED_CHARS)}\``;

/** As the agents get it, who cannot see a line that is gone. */
export const fullText = ({ removed, text }: Comment) =>
  removed ? `About the removed line ${quoted(removed.text)}: ${text.trim()}` : text.trim();

/** For files that may have changed since they were read, and in which Quintet cannot follow a line. */
export function textWithQuote(comment: Comment): string {
  const { quote, endLine } = comment;
  if (!quote?.trim()) return fullText(comment);
  return `${endLine ? 'Up to' : 'About'} the line ${quoted(quote)}: ${fullText(comment)}`;
}

export function useComments(runId: string) {
  const key = `comments:${runId}`;
  const [all] = useDraft<Comment[]>(key, []);
  function change(how: (now: Comment[]) => Comment[]) {
    const next = how(draftAt<Comment[]>(key) ?? []);
    setDraft(key, next.length > 0 ? next : undefined);
  }
  return {
    all,
    written: all.filter(({ text }) => text.trim()),
    /** It takes the place of any that was opened and left empty. */
    add: (comment: Comment) => change((now) => [...now.filter(({ text }) => text.trim()), comment]),
    edit: (id: string, fields: Partial<Comment>) =>
      change((now) => now.map((each) => (each.id === id ? { ...each, ...fields } : each))),
    remove: (...gone: Comment[]) =>
      change((now) => now.filter(({ id }) => !gone.some((each) => each.id === id))),
  };
}

export type Comments = ReturnType<typeof useComments>;
