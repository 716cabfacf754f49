// The text of a file that a person wrote. Quintet guesses no encoding: it is UTF-8, or it is named.
import { InputError } from './errors.js';

export const NOT_UTF8 = 'it is not UTF-8 text. Save it as UTF-8';

export const notUtf8 = (file: string) =>
  new InputError(`Cannot read ${file}: it is not UTF-8 text.`, 'Save it as UTF-8.');

function decoded(content: Uint8Array | string): string | undefined {
  // In git's output, each byte that is not UTF-8 has been replaced already.
  if (typeof content === 'string') return content.includes('\uFFFD') ? undefined : content;
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch {
    return undefined;
  }
}

/** With no BOM and plain line ends. Undefined when it is not UTF-8 text. */
export function writtenText(content: Uint8Array | string): string | undefined {
  const text = decoded(content);
  // UTF-16 with no BOM passes for UTF-8 that is full of NULs.
  if (text?.includes('\0')) return undefined;
  return text?.replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n');
}

/** The warning for a file that a run can do without. */
export const leftOut = (file: string, reason = NOT_UTF8) => `${file} is left out: ${reason}.`;
