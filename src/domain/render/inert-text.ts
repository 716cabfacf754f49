// Other people's and agents' text, made unable to act on a forge or in a chat. Each rule holds in
// any Markdown context, so nothing depends on parsing as a forge does, and a second pass changes nothing.
import { type ForgeSpec, referenceTo, sourceOf } from '../forge/forge.js';
import { printable } from '../text.js';

const ZERO_WIDTH_SPACE = '\u200B';

const MENTION = /(?<![a-z\d])@(?![\s\u200B]|$)/gi;
/** A tag or a comment, an entity (which can spell an `@`), and an image (which is fetched). */
const MARKUP = /<(?=[a-z/!?])|&(?=#|\w{1,32};)|!(?=\[)/gi;

const KEYWORD = String.raw`(?<![a-z\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)(?::|(?![a-z\d:]))`;
const REFERENCE = String.raw`(?:[\w.-]{1,100}/[\w.-]{1,100})?\\?[#!]\d|gh-\d|\S{1,300}/(?:issues|pulls?)/\d`;
const LINK_TEXT = String.raw`\[[^\]]{0,300}\]\(`;
const CLOSING = new RegExp(
  String.raw`${KEYWORD}(?=\s*(?!\s)[^a-z\d]{0,200}?(?:${LINK_TEXT})?(?:${REFERENCE}))`,
  'gi',
);

export function withoutMentions(text: string): string {
  return text.replaceAll(MENTION, `@${ZERO_WIDTH_SPACE}`);
}

/** A forge closes or reopens an issue only when its reference comes straight after the keyword. */
function withoutClosing(text: string): string {
  return text.replaceAll(CLOSING, (keyword: string, at: number) => {
    const gap = /[\s*_]/.test(text.charAt(at + keyword.length)) ? '' : ' ';
    return `${keyword} issue${gap}`;
  });
}

/** Text for an issue, a comment or a pull request. */
export function defuse(text: string): string {
  return withoutClosing(
    withoutMentions(printable(text)).replaceAll(MARKUP, `$&${ZERO_WIDTH_SPACE}`),
  );
}

const ENDS_IN_TRAILERS = /\n(\n[\w-]+: .+)+$/;

/** The commit message of a run that has to do with a forge: defused, and citing its issues. */
export function citing(message: string, forge: ForgeSpec | null | undefined): string {
  if (!forge) return message;
  const cited = [sourceOf(forge) ?? [], forge.above].flat();
  if (cited.length === 0 && forge.allow.length === 0) return message;

  const safe = withoutClosing(withoutMentions(message));
  const trailer = `Refs: ${cited.map((issue) => referenceTo(issue, forge.origin)).join(', ')}`;
  if (cited.length === 0 || safe.split('\n').includes(trailer)) return safe;
  return `${safe}\n${ENDS_IN_TRAILERS.test(safe) ? '' : '\n'}${trailer}`;
}
