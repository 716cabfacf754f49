// `setups/` in the home. An entry appears whole, by a rename, and may be removed at any moment.
// Files go in and out as copies, so that no checkout shares one with the store.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { copyFile, mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { refuseIf } from '../installs/inputs.js';
import { codeOf } from '../../../domain/errors.js';
import { parseJson } from '../../../domain/json.js';
import { makePrivateDir, textOrEmpty, writeJson } from '../../../store/files.js';
import type { Home } from '../../../store/home.js';
import { noteUse, removeTree, renameAway } from '../../../store/removal.js';
import { type Listing, relocator } from './listing.js';

/** `stamps` are in the order of `files`, whose copies are named by their positions. */
export type Stored = Listing & { stamps: string[] };

/** One with `refused` saves the next run from finding that out by an install. */
export type Entry = Stored | { refused: string };

/** A clone where the file system has them. */
const AS_A_COPY = fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE;
/** As many as Node has threads for files. */
const AT_ONCE = 4;
/** Linux reads no more of a script's first line. */
const SHEBANG_BYTES = 255;
const ENTRY_FILE = 'entry.json';

/** A write or a loss of power changes the size or the ctime, which no program can set back. */
function stampOf(file: string): string {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  return `${stat?.size} ${stat?.ctimeMs}`;
}

/** Stops at the first failure, and throws it once nothing is under way. */
async function forEach<T>(items: T[], signal: AbortSignal, work: (item: T, at: number) => unknown) {
  const waiting = items.entries();
  let failure: { error: unknown } | undefined;
  async function takeTurns(): Promise<void> {
    for (const [at, item] of waiting) {
      if (failure || signal.aborted) return;
      await work(item, at);
    }
  }
  const note = (error: unknown) => void (failure ??= { error });
  await Promise.all(Array.from({ length: AT_ONCE }, () => takeTurns().catch(note)));
  signal.throwIfAborted();
  if (failure) throw failure.error;
}

export class SetupStore {
  private readonly dir: string;

  constructor(
    private readonly home: Home,
    key: string,
    private readonly signal: AbortSignal,
  ) {
    this.dir = path.join(home.setups, key);
  }

  /** Counts as a use. An entry that is not as it was stored is removed. */
  async read(): Promise<Entry | undefined> {
    noteUse(this.dir);
    if (!fs.existsSync(this.dir)) return undefined;
    const entry = parseJson<Entry>(textOrEmpty(path.join(this.dir, ENTRY_FILE)));
    if (entry && ('refused' in entry || this.isIntact(entry))) return entry;
    await removeTree(await renameAway(this.dir));
    return undefined;
  }

  refuse(why: string): Promise<void> {
    return this.publish(() => ({ refused: why }));
  }

  add(root: string, listing: Listing): Promise<void> {
    return this.publish(async (draft) => {
      const stamps: string[] = [];
      await forEach(listing.files, this.signal, async (file, at) => {
        await copyFile(path.join(root, file), `${draft}/${at}`, AS_A_COPY);
        stamps[at] = stampOf(`${draft}/${at}`);
      });
      return { ...listing, stamps };
    });
  }

  /** Makes the entry's files in the empty folder `to`, as if they had been installed at `places`. */
  async copyOut(entry: Stored, to: string, places: string[]): Promise<void> {
    const { signal } = this;
    const relocate = relocator(entry.places, places);
    const naming = new Set(entry.naming);
    await forEach(entry.folders, signal, (dir) => mkdir(`${to}/${dir}`, { recursive: true }));
    await forEach(entry.files, signal, async (file, at) => {
      const stored = `${this.dir}/${at}`;
      if (!naming.has(file)) return copyFile(stored, `${to}/${file}`, AS_A_COPY);
      const text = relocate(await readFile(stored, 'utf8'));
      const shebang = Buffer.byteLength(/^#!.*/.exec(text)?.[0] ?? '');
      refuseIf(shebang > SHEBANG_BYTES && `the checkout's path is too long for ${file}`);
      return writeFile(`${to}/${file}`, text, { mode: fs.statSync(stored).mode });
    });
    await forEach(entry.links, signal, ([file, target]) =>
      symlink(relocate(target), `${to}/${file}`),
    );
    // Another entry may have taken its place meanwhile, with other files at these positions.
    const now = parseJson<Stored>(textOrEmpty(path.join(this.dir, ENTRY_FILE)));
    refuseIf(
      now?.stamps?.join() !== entry.stamps.join() && 'the stored copy has just been removed',
    );
  }

  private isIntact({ stamps }: Stored): boolean {
    return stamps.every((stamp, at) => stampOf(`${this.dir}/${at}`) === stamp);
  }

  private async publish(fill: (draft: string) => Entry | Promise<Entry>): Promise<void> {
    // One that a crash leaves is removed as any unused entry is.
    const draft = path.join(this.home.setups, `draft-${randomUUID()}`);
    makePrivateDir(draft);
    try {
      writeJson(path.join(draft, ENTRY_FILE), await fill(draft));
      fs.renameSync(draft, this.dir);
    } catch (error) {
      // Another worker was first.
      if (codeOf(error) !== 'ENOTEMPTY') throw error;
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
}
