// Git does not always store a file as it found it. Line endings that predate a `text` attribute,
// `ident`, a filter or an encoding can make another blob of a file that was only checked out, and
// whether git reads the file again is a matter of timestamps. So the bytes decide: a file that is
// still what checking out a blob gives keeps that blob.
import { createHash } from 'node:crypto';
import { createReadStream, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Git } from '../git.js';
import { changesSince, type IndexEntries, isFile, writeEntries } from './index-entries.js';

/** A checkout's files, and a folder for drafts. */
type Folders = Record<'dir' | 'stateDir', string>;

async function digestOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

async function haveSameBytes(one: string, other: string): Promise<boolean> {
  const [a, b] = [one, other].map((file) => statSync(file, { throwIfNoEntry: false }));
  if (!a?.isFile() || !b?.isFile() || a.size !== b.size) return false;
  return (await digestOf(one)) === (await digestOf(other));
}

/** The files that a checkout of these blobs would leave as they are, by today's attributes or a tree's. */
async function asCheckedOut(git: Git, at: Folders, blobs: IndexEntries, attributesOf?: string) {
  if (blobs.size === 0) return [];
  const draft = mkdtempSync(path.join(at.stateDir, 'draft-'));
  try {
    const [files, empty] = [path.join(draft, 'files'), path.join(draft, 'empty')];
    mkdirSync(empty);
    const env = {
      GIT_INDEX_FILE: path.join(draft, 'index'),
      // With no files to read attributes from, git takes those of the index.
      ...(attributesOf && { GIT_WORK_TREE: empty }),
    };
    const drafting = git.with({ env });
    await (attributesOf ? drafting(['read-tree', attributesOf]) : writeEntries(drafting, blobs));
    await drafting(['checkout-index', `--prefix=${files}/`, '-z', '--stdin'], {
      input: [...blobs.keys()].join('\0'),
      // A filter that was added since may refuse the old blob.
      allow: [1, 128],
    });
    const same: string[] = [];
    for (const file of blobs.keys()) {
      if (await haveSameBytes(path.join(at.dir, file), path.join(files, file))) same.push(file);
    }
    return same;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

type Changes = Awaited<ReturnType<typeof changesSince>>;

const changesAttributes = (changes?: Changes) =>
  [...(changes?.keys() ?? [])].some((file) => /(^|\/)\.gitattributes$/.test(file));

/**
 * Finds the files that the index holds in another form than the first of `trees`, though nobody has
 * touched them since they were checked out from one of those trees. Gives the entries that they had.
 */
export async function findRewritten(git: Git, at: Folders, trees: string[]) {
  const compared = await Promise.all(
    [...new Set(trees)].map(async (tree) => ({ tree, changes: await changesSince(git, tree) })),
  );
  const among = compared[0]?.changes;
  const found = await Promise.all(
    compared.map(async ({ tree, changes }) => {
      const suspects: IndexEntries = new Map();
      for (const [file, { before, now }] of changes) {
        const edited = isFile(before.mode) && isFile(now.mode) && before.id !== now.id;
        if (edited && among?.has(file)) suspects.set(file, { mode: now.mode, id: before.id });
      }
      const same = new Set([
        ...(await asCheckedOut(git, at, suspects)),
        ...(changesAttributes(changes) ? await asCheckedOut(git, at, suspects, tree) : []),
      ]);
      return [...suspects].filter(([file]) => same.has(file));
    }),
  );
  // Where several trees explain a file, the first one's entry stays.
  const rewritten: IndexEntries = new Map(found.reverse().flat());
  return { rewritten, attributesChanged: changesAttributes(compared.at(-1)?.changes) };
}
