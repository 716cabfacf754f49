// Where the CLI's output goes. Results go to stdout, and everything else to stderr.
import { once } from 'node:events';
import picocolors from 'picocolors';
import { printable, printableJson } from '../domain/text.js';

const WIDEST = 100;

export const interactive = Boolean(
  process.stdout.isTTY && process.stderr.isTTY && process.stdin.isTTY,
);

export const colour = picocolors.createColors(
  Boolean(process.stdout.isTTY && process.stderr.isTTY) && picocolors.isColorSupported,
);

/** A copy in which no text can drive the terminal. Every view is drawn from such a copy. */
export const sanitized = <T>(value: T) => JSON.parse(printableJson(value)) as T;

export const terminalWidth = () => process.stdout.columns || WIDEST;

let wrap = (text: string, _indent: number) => text;

/** Only a terminal gets its prose wrapped, and the library is a fifth of a command's time to load. */
export async function prepareTerminal(): Promise<void> {
  if (!process.stdout.isTTY) return;
  const { default: wrapAnsi } = await import('wrap-ansi');
  wrap = (text, indent) => {
    const columns = Math.min(terminalWidth(), WIDEST);
    return wrapAnsi(text, Math.max(columns - indent, 20), { trim: false });
  };
}

/** Wraps prose to the terminal, with `first` before its first line and the rest aligned under it. */
export function hangingIndent(first: string, text: string, width = first.length): string {
  return first + wrap(text, width).replaceAll(/\n ?(?=\S)|\n/g, `\n${' '.repeat(width)}`);
}

/** Writes to stdout, no faster than it is read. */
export async function write(data: string | Buffer): Promise<void> {
  if (!process.stdout.write(data)) await once(process.stdout, 'drain');
}

export function say(text: string): void {
  process.stderr.write(`${text}\n`);
}

export const warn = (text: string) => say(colour.yellow(printable(text)));

export function json(value: unknown, indent?: number): string {
  // JSON leaves these controls bare, and a terminal would obey them.
  const escape = (character: string) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replaceAll(
    /[\u007F-\u009F\u202A-\u202E\u2066-\u2069]/g,
    escape,
  );
}

/** Prints a command's result: as one JSON document, or as its view. */
export function report<T>(
  options: { json?: boolean },
  value: T,
  view: (value: T) => string,
): Promise<void> {
  return write(`${options.json ? json(value, 2) : view(sanitized(value))}\n`);
}
