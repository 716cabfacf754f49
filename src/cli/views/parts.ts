import type { Part } from '../../domain/text.js';
import type { Usage } from '../../domain/run/usage.js';
import { colour, hanging } from '../terminal.js';

export const lines = (...parts: Part[]) => parts.filter(Boolean).join('\n');
export const heading = (text: string) => colour.bold(colour.underline(text));
export const prose = (text: string) => hanging('', text);

/** A titled list, or nothing when it is empty. */
export function list(
  title: string,
  items: string[],
  marker: (index: number) => string = () => '-',
): string {
  if (items.length === 0) return '';
  return lines(
    colour.bold(title),
    ...items.map((item, index) => hanging(`  ${marker(index)} `, item)),
  );
}

/** Labelled values in two columns. A value is never wrapped, so that it can be copied. */
export function fields(rows: [label: string, value: Part][]): string {
  const given = rows.filter((row): row is [string, string] => Boolean(row[1]));
  const width = Math.max(...given.map(([label]) => label.length)) + 2;
  return lines(
    ...given.map(
      ([label, value]) =>
        `  ${colour.dim(label.padEnd(width))}${value.replaceAll('\n', `\n  ${' '.repeat(width)}`)}`,
    ),
  );
}

export const dollars = (amount: number) => `$${amount.toFixed(2)}`;

export function cost({ costUsd, inputTokens, outputTokens }: Usage): string {
  if (costUsd === null && inputTokens + outputTokens === 0) return 'not reported';
  const tokens = `${inputTokens.toLocaleString('en')} tokens in, ${outputTokens.toLocaleString('en')} out`;
  return costUsd === null ? `${tokens}; no price reported` : `${dollars(costUsd)} (${tokens})`;
}
