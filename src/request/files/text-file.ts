import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { codeOf, type Explanation, InputError, messageOf } from '../../domain/errors.js';
import { notUtf8, writtenText } from '../../domain/written-text.js';

const REASONS: Record<string, Explanation> = {
  ENOENT: ['it does not exist', 'Check the path.'],
  EISDIR: ['it is a folder', 'Name a file.'],
  EACCES: ['you may not read it', 'Check its permissions.'],
};

const refusal = (what: string, file: string, [reason, hint]: Explanation) =>
  new InputError(`Cannot read ${what} ${file}: ${reason}.`, hint);

/** Reads a person's file, or stdin for `-`, and stops as soon as it is past `maxBytes`. */
export async function readBytes(what: string, file: string, maxBytes: number): Promise<Buffer> {
  const stream: Readable = file === '-' ? process.stdin : createReadStream(file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) break;
    }
  } catch (error) {
    throw refusal(
      what,
      file,
      REASONS[String(codeOf(error))] ?? [messageOf(error), 'Check the path.'],
    );
  }
  if (size > maxBytes) throw refusal(what, file, [`it is over ${maxBytes} bytes`, 'Shorten it.']);
  return Buffer.concat(chunks);
}

export async function readTextFile(what: string, file: string, maxBytes: number): Promise<string> {
  const text = writtenText(await readBytes(what, file, maxBytes));
  if (text === undefined) throw notUtf8(`${what} ${file}`);
  return text;
}

export const invalidFile = (file: string, what: string, problems: string[], note = '') =>
  new InputError(
    [`${file} is not a valid ${what}:`, ...problems].join('\n  '),
    `Mend these${note}, and try again.`,
  );

/** Data as it is pasted from a page or a chat: its spaces are often the non-breaking kind. */
export function pastedData(text: string, file: string): string {
  if (/^\s*(```|~~~)/.test(text)) {
    throw new InputError(`${file} starts with a Markdown code fence.`, 'Remove it, and its end.');
  }
  return text.replaceAll('\u00A0', ' ');
}
