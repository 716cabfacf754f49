// From what --attach names to a spec's attachments.
import path from 'node:path';
import { InputError } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import type { Attachment } from '../../domain/run/turns/attachments.js';
import { printable } from '../../domain/text.js';
import { storeBytes } from '../../git/attachments.js';
import type { Git } from '../../git/git.js';
import { readBytes } from '../files/text-file.js';
import { imageTypeOf, mediaTypeOf } from './media-type.js';

/** A file, which is stdin for `-`, or its content with a name, as for a pasted image. */
export type AttachmentSource = string | { name: string; bytes: Uint8Array };

export interface ReadAttachment extends Omit<Attachment, 'blob'> {
  content: Buffer;
}

/** Four bytes for each still fit in a file's name. */
const NAME_CHARS = 60;

/** A plain file name. An image's ends as its type does, which is how agents' tools know one. */
function nameOf(given: string, content: Buffer): string {
  const last = printable(given).replaceAll(/\s/g, ' ').split(/[/\\]/).at(-1) ?? '';
  const name = /^[\s.-]*$/.test(last) ? 'attachment' : Array.from(last).slice(-NAME_CHARS).join('');
  const ending = imageTypeOf(content)?.replace('image/', '.');
  const has = path.extname(name).toLowerCase().replace('.jpg', '.jpeg');
  return !ending || ending === has ? name : name + ending;
}

/** Some file systems take names that differ in case or in Unicode's form for one. */
function unused(name: string, taken: { name: string }[]): string {
  const plain = (text: string) => text.normalize().toLowerCase();
  for (let count = 1; ; count++) {
    const tried = count === 1 ? name : `${count}-${name}`;
    if (!taken.some((each) => plain(each.name) === plain(tried))) return tried;
  }
}

/** `earlier` are those that a follow-up inherits. */
export async function readAttachments(
  given: AttachmentSource[] = [],
  earlier: Attachment[] = [],
): Promise<ReadAttachment[]> {
  const sources = [...new Set(given)];
  if (sources.length + earlier.length > LIMITS.attachments) {
    const counting = earlier.length > 0 ? `, counting the ${earlier.length} of earlier runs` : '';
    throw new InputError(
      `A run may have ${LIMITS.attachments} attachments${counting}.`,
      'Attach fewer, or an archive of them.',
    );
  }
  const read: ReadAttachment[] = [];
  let total = 0;
  for (const source of sources) {
    const [label, content] =
      typeof source === 'string'
        ? [source, await readBytes('the attachment', source, LIMITS.attachmentBytes)]
        : [source.name, Buffer.from(source.bytes)];
    const name = unused(nameOf(label, content), [...earlier, ...read]);
    if (content.length === 0) {
      throw new InputError(`The attachment ${name} is empty.`, 'Leave it out.');
    }
    if (content.length > LIMITS.attachmentBytes) {
      throw new InputError(
        `The attachment ${name} is over ${LIMITS.attachmentBytes} bytes.`,
        'Shorten it.',
      );
    }
    if ((total += content.length) > LIMITS.attachmentsBytes) {
      throw new InputError(
        `The attachments are over ${LIMITS.attachmentsBytes} bytes together.`,
        'Attach fewer.',
      );
    }
    read.push({ name, mediaType: mediaTypeOf(name, content), content });
  }
  return read;
}

/** Undefined for none, as in a spec. */
export async function storeAttachments(
  git: Git,
  read: ReadAttachment[],
  earlier: Attachment[] = [],
): Promise<Attachment[] | undefined> {
  const all = [...earlier];
  for (const { content, ...rest } of read) {
    all.push({ ...rest, blob: await storeBytes(git, content) });
  }
  return all.length > 0 ? all : undefined;
}
