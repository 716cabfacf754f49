export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return `${Math.floor(hours / 24)}d`;
  if (hours > 0) return `${hours}h ${minutes}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

/** Text as one line of bounded length. */
export function oneLine(text: string, length = 200): string {
  return clip(
    text
      .slice(0, length * 4)
      .replaceAll(/\s+/g, ' ')
      .trim(),
    length,
  );
}

export const lastLine = (text: string) => text.trim().split('\n').at(-1) ?? '';

/** The first few items, and a count of the rest. */
export function someOf(items: readonly string[], most = 3): string {
  const rest = items.length - most;
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

// oxlint-disable-next-line no-control-regex -- control characters are the subject here
const ESCAPE_SEQUENCE = /\u001B(\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001B\n]{0,2000}(\u0007|\u001B\\))/g;
// oxlint-disable-next-line no-control-regex -- as above, with the marks that reorder text
const CONTROL = /[\u0000-\u0008\u000B-\u001F\u007F-\u009F\u202A-\u202E\u2066-\u2069]/g;

/** Text that cannot drive a terminal: no escape sequence, and no control but newline and tab. */
export function printable(text: string): string {
  return text.replaceAll(ESCAPE_SEQUENCE, '').replaceAll(/\r\n?/g, '\n').replaceAll(CONTROL, '');
}

/** JSON in which every text is printable, except under the key `intact`. */
export function printableJson(value: unknown, intact?: string): string {
  return JSON.stringify(value, (key, each: unknown) =>
    typeof each === 'string' && key !== intact ? printable(each) : each,
  );
}

/** One word for a POSIX shell, for commands that a person may paste. */
export function shellWord(text: string): string {
  return /^[\w./:=@-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** One line as a Markdown code span that nothing inside it can close. */
export function codeSpan(line: string): string {
  const longest = (line.match(/`+/g) ?? []).toSorted().at(-1);
  return longest ? `\`${longest} ${line} ${longest}\`` : `\`${line}\``;
}

/** A Markdown code block that nothing inside it can close. */
export function fenced(text: string, language = 'text'): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** The first items, and a last one that counts the rest. */
export function firstOf(items: readonly string[], most: number): string[] {
  const rest = items.length - most;
  return [...items.slice(0, most), ...(rest > 0 ? [`And ${rest} more.`] : [])];
}

/** A part of a text; a falsy one is left out. */
export type Part = string | false | null | undefined;

export const lines = (...parts: Part[]) => parts.filter(Boolean).join('\n');

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}
