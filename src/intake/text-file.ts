import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { codeOf, InputError, messageOf } from '../domain/errors.js';

const REASONS: Record<string, string> = {
  ENOENT: 'it does not exist. Check the path',
  EISDIR: 'it is a folder. Name a file',
  EACCES: 'you may not read it. Check its permissions',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8. Save it as UTF-8',
};

/** Reads a person's file, or stdin for `-`, and stops as soon as it is past `maxBytes`. */
export async function readTextFile(what: string, file: string, maxBytes: number): Promise<string> {
  const refusal = (reason: string) => new InputError(`Cannot read ${what} ${file}: ${reason}.`);
  const stream: Readable = file === '-' ? process.stdin : createReadStream(file);
  const chunks: Buffer[] = [];
  let size = 0;
  let text: string;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) {
        throw new Error(`it is over ${maxBytes} bytes. Shorten it`);
      }
    }
    text = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw refusal(REASONS[String(codeOf(error))] ?? messageOf(error));
  }
  if (text.includes('\0')) throw refusal('it is not UTF-8 text. Save it as UTF-8');
  return text.replaceAll(/\r\n?/g, '\n');
}

/** Data as it is pasted from a page or a chat: its spaces are often the non-breaking kind. */
export function pastedData(text: string, file: string): string {
  if (/^\s*(```|~~~)/.test(text)) {
    throw new InputError(`${file} starts with a Markdown code fence. Remove it, and its end.`);
  }
  return text.replaceAll('\u00A0', ' ');
}
