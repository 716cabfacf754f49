// The few shapes that prompts are made of.
import { paragraphs, type Part } from '../domain/text.js';

/** A section, or nothing when it has no content. */
export function section(title: string, ...parts: Part[]): string {
  const body = paragraphs(...parts);
  return body && `# ${title}\n\n${body}`;
}

/** A list with an optional lead-in, or nothing when it is empty. */
export function bullets(items: readonly string[], leadIn?: string): string {
  const list = items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');
  return list && paragraphs(leadIn, list);
}
