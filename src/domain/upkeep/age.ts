import ms, { type StringValue } from 'ms';
import { InputError } from '../errors.js';
import { oneLine } from '../text.js';

const LONGEST_MS = ms('100y');

export const AGE_HINT = 'a duration with its unit, such as 12h, 7d or 4w';

/** In milliseconds, or undefined for text that is no duration. Only zero needs no unit. */
export function parseAge(text: string): number | undefined {
  if (!/^(0|\d{1,12}(\.\d{1,12})? ?[a-z]{1,12})$/i.test(text)) return undefined;
  // `6M` is meant as months, and would be read as minutes.
  const age = /\d ?M$/.test(text) ? undefined : (ms(text as StringValue) as number | undefined);
  return age !== undefined && age <= LONGEST_MS ? age : undefined;
}

/** For the value of the option `name`. */
export function requireAge(name: string, text: string): number {
  const age = parseAge(text.trim());
  if (age !== undefined) return age;
  throw new InputError(
    `${name} takes a duration, and not "${oneLine(text, 40)}".`,
    `Give ${AGE_HINT}.`,
  );
}
