import { lines, paragraphs, type Part } from '../../domain/text.js';
import type { Usage } from '../../domain/run/turns/usage.js';
import { colour, hangingIndent } from '../terminal.js';

export const heading = (text: string) => colour.bold(colour.underline(text));
export const prose = (text: string) => hangingIndent('', text);

/** A titled list, or nothing when it is empty. */
export function list(title: string, items: string[] = [], { numbered = false } = {}): string {
  if (items.length === 0) return '';
  const rows = items.map((item, index) =>
    hangingIndent(`  ${numbered ? `${index + 1}.` : '-'} `, item),
  );
  return lines(colour.bold(title), ...rows);
}

/** Several lists, by their titles. */
export const lists = (all: Record<string, string[] | undefined>) =>
  paragraphs(...Object.entries(all).map(([title, items]) => list(title, items)));

/** Labelled values in two columns. A value is never wrapped, so that it can be copied. */
export function fields(rows: Record<string, Part>): string {
  const given = Object.entries(rows).filter((row): row is [string, string] => Boolean(row[1]));
  const width = Math.max(...given.map(([label]) => label.length)) + 2;
  return lines(
    ...given.map(
      ([label, value]) =>
        `  ${colour.dim(label.padEnd(width))}${value.replaceAll('\n', `\n  ${' '.repeat(width)}`)}`,
    ),
  );
}

/** The first row is the heading. With `numbers`, every column but the first is aligned on the right. */
export function table([head = [], ...rows]: string[][], { indent = '', numbers = false } = {}) {
  const widths = head.map((_, at) =>
    Math.max(...[head, ...rows].map((row) => row[at]?.length ?? 0)),
  );
  const padded = (cell: string, at: number) =>
    cell[numbers && at > 0 ? 'padStart' : 'padEnd'](widths[at] ?? 0);
  const line = (row: string[]) => indent + row.map(padded).join('  ').trimEnd();
  return lines(colour.dim(line(head)), ...rows.map(line));
}

export const dollars = (amount: number) => `$${amount.toFixed(2)}`;

export function cost({ costUsd, inputTokens, outputTokens }: Usage): string {
  if (costUsd === null && inputTokens + outputTokens === 0) return 'not reported';
  const tokens = `${inputTokens.toLocaleString('en')} tokens in, ${outputTokens.toLocaleString('en')} out`;
  return costUsd === null ? `${tokens}; no price reported` : `${dollars(costUsd)} (${tokens})`;
}
