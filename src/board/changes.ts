// A run's patch, cut down to what a page can draw. One huge file must not hide those after it.
import type { Patches } from './protocol.js';

export const MOST = { read: 32_000_000, fileChars: 1_000_000, allChars: 4_000_000, files: 500 };

const FILE_START = /(?<=\n)(?=diff --git )/;
const BODY_START = /(?<=\n)(?=@@ |GIT binary patch\n)/;

export async function changesIn(patch: AsyncIterable<Buffer> | Buffer[]): Promise<Patches> {
  const chunks: Buffer[] = [];
  let read = 0;
  for await (const chunk of patch) {
    chunks.push(chunk);
    if ((read += chunk.length) > MOST.read) break;
  }
  const parts = read > 0 ? Buffer.concat(chunks).toString().split(FILE_START) : [];
  const unfinished = read > MOST.read;
  if (unfinished) parts.pop();

  let room = MOST.allChars;
  const files = parts.slice(0, MOST.files).map((part) => {
    const [head = ''] = part.split(BODY_START, 1);
    if (part.startsWith('GIT binary', head.length)) {
      return { patch: `${head}Binary files differ\n`, tooLarge: false };
    }
    const tooLarge = part !== head && part.length > Math.min(MOST.fileChars, room);
    if (!tooLarge) room -= part.length;
    return { patch: tooLarge ? head : part, tooLarge };
  });
  return { files, cut: unfinished || parts.length > MOST.files };
}
