// A change as its added and removed lines, read from git in bounded memory.
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { parsePatch, type StructuredPatch } from 'diff';
import { entries, type Git } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { withTemporaryDir } from '../../store/files.js';

export interface Line {
  number: number;
  text: string;
}

export interface FileChange {
  path: string;
  /** Its path at the base; null for a new file. */
  was: string | null;
  deleted: boolean;
  added: Line[];
  /** Each with the number of the line that it came after, in the new file. */
  removed: Line[];
  /** Its lines were not read. */
  unread?: 'binary' | 'too large';
}

const FILE_CHARS = 8_000_000;
const CHANGE_CHARS = 32_000_000;
/** Git takes UTF-16, and any text with a NUL in it, for binary. Small ones are read all the same. */
const SMALL_BINARY = { bytes: 200_000, files: 50 };
const HEADER = '\ndiff --git ';

/** The text of each file's patch. Only the headers are kept of one that is too large. */
async function* patchesIn(file: string): AsyncGenerator<{ text: string; cut: boolean }> {
  let [text, head, room] = ['', '', CHANGE_CHARS];
  const finished = (whole: string) => {
    const cut = head !== '' || whole.length > room;
    if (!cut) room -= whole.length;
    const patch = { text: cut ? head || headersOf(whole) : whole, cut };
    head = '';
    return patch;
  };
  for await (const chunk of createReadStream(file, { encoding: 'utf8', highWaterMark: 2 ** 20 })) {
    text += String(chunk);
    for (let end; (end = text.indexOf(HEADER)) >= 0; text = text.slice(end + 1)) {
      yield finished(text.slice(0, end + 1));
    }
    if (text.length <= FILE_CHARS) continue;
    head ||= headersOf(text);
    text = text.slice(-HEADER.length);
  }
  if (text) yield finished(text);
}

const headersOf = (patch: string) => `${patch.split('\n@@ ', 1).join()}\n`;

function changeOf(patch: StructuredPatch, cut: boolean): FileChange {
  const name = (given = '') => given.slice('a/'.length);
  const deleted = patch.isDelete === true;
  const change: FileChange = {
    path: name(deleted ? patch.oldFileName : patch.newFileName),
    was: patch.isCreate ? null : name(patch.oldFileName),
    deleted,
    added: [],
    removed: [],
    unread: cut ? 'too large' : patch.isBinary ? 'binary' : undefined,
  };
  for (const { newStart, lines } of patch.hunks) {
    let number = newStart;
    for (const line of lines) {
      const text = line.slice(1).replaceAll('\0', '').replace(/\r$/, '');
      if (line.startsWith('+')) change.added.push({ number: number++, text });
      else if (line.startsWith('-')) change.removed.push({ number: newStart - 1, text });
    }
  }
  return change;
}

async function readPatch(repo: Repository, args: string[]): Promise<FileChange[]> {
  return withTemporaryDir('change', async (dir) => {
    const file = path.join(dir, 'patch');
    const diff = ['diff-tree', '-r', '-p', '-M', '-U0', `--output=${file}`];
    await repo.git([...diff, ...args], { env: { GIT_LITERAL_PATHSPECS: '1' } });
    const changes: FileChange[] = [];
    for await (const { text, cut } of patchesIn(file)) {
      changes.push(...parsePatch(text).map((patch) => changeOf(patch, cut)));
    }
    return changes;
  });
}

async function smallAmong(repo: Repository, tree: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const args = ['ls-tree', '-l', '-z', tree, '--', ...files.slice(0, SMALL_BINARY.files)];
  return entries(await repo.git(args, { env: { GIT_LITERAL_PATHSPECS: '1' } })).flatMap((entry) => {
    const [, size, name = ''] = /(\d+)\t(.*)/s.exec(entry) ?? [];
    return Number(size) <= SMALL_BINARY.bytes ? name : [];
  });
}

export async function readChange(repo: Repository, from: string, to: string) {
  const changes = await readPatch(repo, [from, to]);
  const binary = changes.filter(({ unread, deleted }) => unread === 'binary' && !deleted);
  const small = await smallAmong(
    repo,
    to,
    binary.map((change) => change.path),
  );
  const asText = small.length > 0 ? await readPatch(repo, ['-a', from, to, '--', ...small]) : [];
  return changes.map((change): FileChange => {
    const read = asText.find((each) => each.path === change.path);
    return read
      ? { ...change, added: read.added, removed: read.removed, unread: undefined }
      : change;
  });
}

/** Returns a test for whether a line is new, and not just moved or indented. */
export function newLinesIn(changes: FileChange[]): (line: Line) => boolean {
  const left = new Map<string, number>();
  for (const { text } of changes.flatMap(({ removed }) => removed)) {
    left.set(text.trim(), (left.get(text.trim()) ?? 0) + 1);
  }
  const moved = new Set<Line>();
  for (const line of changes.flatMap(({ added }) => added)) {
    const count = left.get(line.text.trim()) ?? 0;
    if (count === 0) continue;
    left.set(line.text.trim(), count - 1);
    moved.add(line);
  }
  return (line) => !moved.has(line);
}

/** The text of a plain file. Undefined for any other, and for one of more than `mostBytes`. */
export async function textIn(git: Git, tree: string, file: string, mostBytes: number) {
  const listing = await git(['ls-tree', '-l', tree, '--', file], {
    env: { GIT_LITERAL_PATHSPECS: '1' },
  });
  const [, id, size] = /^100\d+ blob (\w+) +(\d+)/.exec(listing) ?? [];
  return id && Number(size) <= mostBytes ? `${await git(['cat-file', 'blob', id])}\n` : undefined;
}
