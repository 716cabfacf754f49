import { isUtf8 } from 'node:buffer';
import { getMimeType, mimes } from 'hono/utils/mime';
import { type ImageType, isImage } from '../../domain/run/turns/attachments.js';

/** Matched against the first bytes, in hexadecimal. */
const SIGNATURES: [ImageType, RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

const BY_EXTENSION = { ...mimes, md: 'text/markdown', ts: 'text/plain', heic: 'image/heic' };

export function imageTypeOf(content: Buffer): ImageType | undefined {
  const start = content.toString('hex', 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** Only its content makes a file an image: a provider refuses a whole turn for a mislabelled one. */
export function mediaTypeOf(name: string, content: Buffer): string {
  const [mediaType] = getMimeType(name, BY_EXTENSION)?.split(';') ?? [];
  const byName = mediaType && !isImage({ mediaType }) ? mediaType : undefined;
  const isText = isUtf8(content) && !content.includes(0);
  return imageTypeOf(content) ?? byName ?? (isText ? 'text/plain' : 'application/octet-stream');
}
