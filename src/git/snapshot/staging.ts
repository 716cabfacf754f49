// Makes a snapshot hold what was meant: what was staged on purpose, and no file that git alone changed.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { someOf } from '../../domain/text.js';
import { type Git, withEnv } from '../git.js';
import { changesSince, readIndex, removeEntries, writeEntries } from './index-entries.js';
import type { Notices } from '../checkout/notices.js';
import type { PrivateGitDir } from '../checkout/private-git-dir.js';
import { applyModes, takeStaged } from './staged-on-purpose.js';
import { findRewritten } from './rewritten-files.js';

interface Parts {
  git: Git;
  dir: string;
  /** Quintet's own index. Any other is a draft, which leaves no trace. */
  index: string;
  privateGit: PrivateGitDir;
  notices: Notices;
  copy: string[];
  /** Tells whether a file was copied in or set up. */
  furnished: () => (file: string) => boolean;
}

export class Staging {
  constructor(private readonly parts: Parts) {}

  /** Comes before `git add`. False when the checkout's own index had nothing to add. */
  async takeStaged(head: string, index = this.parts.index): Promise<boolean> {
    const { privateGit, dir } = this.parts;
    const version = privateGit.unreadIndex();
    const staged = version && (await privateGit.staged());
    if (!staged) return false;
    const git = this.gitOn(index);
    const { changed, added, newModes } = await takeStaged(git, staged, this.isCopy);
    if (index !== this.parts.index) return changed;
    await applyModes(git, dir, newModes, head);
    this.tellOfFurnishings(added);
    privateGit.markIndexRead(version);
    return changed;
  }

  /** Comes after `git add`. `trees` are those that the files may have been checked out from. */
  async undoRewrites(trees: string[], index = this.parts.index): Promise<boolean> {
    const { privateGit, notices } = this.parts;
    const git = this.gitOn(index);
    const { rewritten, attributesChanged } = await findRewritten(this.sceneOn(index), trees);
    if (rewritten.size === 0) return false;
    const [staged, now] = await Promise.all([privateGit.staged(), readIndex(git)]);
    const stagedToo = [...rewritten.keys()].filter(
      (file) => staged?.get(file)?.id === now.get(file)?.id,
    );
    // New attributes and `git add --renormalize` make one change. Otherwise it is an accident of `git add`.
    if (attributesChanged) for (const file of stagedToo) rewritten.delete(file);
    else if (stagedToo.length > 0 && index === this.parts.index) {
      notices.add(
        `Staged, but left out: ${someOf(stagedToo, 5)}. Nobody edited them, and git would only convert their line endings or filter them anew. To commit that, change the files or .gitattributes.`,
      );
    }
    await writeEntries(git, rewritten);
    return rewritten.size > 0;
  }

  /** The tree of the tracked files, as a hook that refused `tree` has left them. */
  async treeAfterHook(tree: string): Promise<string> {
    await this.takeStaged(tree);
    await this.parts.git(['add', '--update']);
    const { rewritten } = await findRewritten(this.sceneOn(), [tree]);
    await writeEntries(this.parts.git, rewritten);
    return this.parts.git(['write-tree']);
  }

  /** Stages what hooks made of `tree`, less the copies and the untouched files that they swept in. */
  async tidyAfterHook(tree: string, made: string): Promise<string> {
    const { git } = this.parts;
    await git(['read-tree', '--reset', made]);
    const changes = await changesSince(git, tree);
    const added = [...changes].flatMap(([file, { before }]) => (Number(before.mode) ? [] : file));
    this.tellOfFurnishings(added);
    await removeEntries(git, added.filter(this.isCopy));

    const { rewritten } = await findRewritten(this.sceneOn(), [tree]);
    const files = [...rewritten.keys()];
    // A hook may stage an edit and leave the file as it is.
    const input = files.map((file) => `${JSON.stringify(file)}\n`).join('');
    const ids = input ? (await git(['hash-object', '--stdin-paths'], { input })).split('\n') : [];
    for (const [at, file] of files.entries()) {
      if (ids[at] !== changes.get(file)?.now.id) rewritten.delete(file);
    }
    await writeEntries(git, rewritten);
    return git(['write-tree']);
  }

  private tellOfFurnishings(added: string[]): void {
    const { dir, notices, furnished } = this.parts;
    const present = added.filter(furnished()).filter((file) => existsSync(path.join(dir, file)));
    const copies = present.filter(this.isCopy);
    const products = present.filter((file) => !this.isCopy(file));
    if (copies.length > 0) {
      notices.add(
        `Staged, but left out: ${someOf(copies, 5)}. What \`copy\` brings in is never committed.`,
      );
    }
    if (products.length > 0) {
      notices.add(
        `Staged by force, and so in the change, though set-up writes there: ${someOf(products, 5)}.`,
      );
    }
  }

  private readonly isCopy = (file: string) =>
    this.parts.copy.some((each) => file === each || file.startsWith(`${each}/`));

  private gitOn(index: string): Git {
    return withEnv(this.parts.git, { GIT_INDEX_FILE: index });
  }

  private sceneOn(index = this.parts.index) {
    return { git: this.gitOn(index), dir: this.parts.dir, scratch: path.dirname(index) };
  }
}
