// The shapes of what Quintet writes on a forge. Text from a run goes through one of these, which
// defuse it and keep it inside its own block.
import { defuse } from '../../domain/render/inert-text.js';
import { clip, oneLine, paragraphs, type Part } from '../../domain/text.js';

/** The strictest forge takes 65,536 characters, and a mark goes in front. */
const BODY_CHARS = 65_000;

/** A whole body. Cutting it can only shorten what is already defused. */
export const page = (...parts: Part[]) => clip(paragraphs(...parts), BODY_CHARS);

export const inline = (text: string, length = 1000) => defuse(oneLine(text, length));

export const quote = (text: string) => defuse(text).trim().replaceAll(/^/gm, '> ');

/** A list of lines that are safe already, under a title; or nothing when it is empty. */
export function titled(title: string, lines: string[], bullet = '-'): string {
  const list = lines.map((line) => `${bullet} ${line}`).join('\n');
  return list && `**${title}**\n\n${list}`;
}

export function list(title: string, texts: string[], bullet?: string): string {
  const lines = texts.map((text) => inline(text));
  return titled(title, lines, bullet);
}

export function folded(summary: string, body: string): string {
  return body && `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}
