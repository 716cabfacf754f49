// Quintet's own index of a checkout's files.
import { existsSync, readFileSync } from 'node:fs';
import { entries, type Git } from '../git.js';
import { readIndex, SUBMODULE } from './index-entries.js';

/**
 * A submodule's mode, as an index file encodes it. Searching for these bytes saves most
 * repositories a call of git.
 */
const MODE_OF_A_LINK = Buffer.from([0, 0, 0xe0, 0]);

export class CheckoutIndex {
  readonly git: Git;

  /** `git` works on the checkout's files. `copies` are paths that are never staged. */
  constructor(
    readonly file: string,
    git: Git,
    private readonly copies: string[],
  ) {
    this.git = git.with({ env: { GIT_INDEX_FILE: file } });
  }

  /** Stages every file that is not ignored, tracked or not. False when none had changed. */
  async stageAll(): Promise<boolean> {
    const changed = await this.add('--all').catch(async (error: unknown) => {
      // A repository with no commit, made inside the checkout, is the one thing git cannot add.
      const nested = await this.nestedRepositories();
      if (nested.length === 0) throw error;
      await this.add('--all', nested);
      // The attempt that failed may have staged the changes already.
      return true;
    });
    if (this.copies.length === 0) return changed;
    // A `!` in .gitignore outranks every exclude of ours.
    const copies = this.copies.map((file) => `:(literal)${file}`);
    const removed = await this.git(['rm', '-rf', '--cached', '--ignore-unmatch', '--', ...copies]);
    return Boolean(removed) || changed;
  }

  /**
   * `git add`, less the folders in `except`. It would run `git status` in each repository that the
   * index links to, with that one's own filters, so those links are updated apart.
   */
  async add(which: '--all' | '--update', except: string[] = []): Promise<boolean> {
    const mayLink = existsSync(this.file) && readFileSync(this.file).includes(MODE_OF_A_LINK);
    const all = mayLink ? [...(await readIndex(this.git))] : [];
    const links = all.filter(([, { mode }]) => mode === SUBMODULE).map(([file]) => file);
    const excluded = [...links, ...except].map((dir) => `:(exclude,literal)${dir}`);
    const paths = excluded.length > 0 ? ['--', '.', ...excluded] : [];
    const added = await this.git.add([which, '--verbose', ...paths]);
    if (links.length === 0) return Boolean(added);
    await this.git(['update-index', '--add', '--remove', '--replace', '--', ...links]);
    return true;
  }

  async untracked(...flags: string[]): Promise<string[]> {
    return entries(await this.git(['ls-files', '-z', '--others', '--exclude-standard', ...flags]));
  }

  /** Untracked folders that have a `.git` of their own. */
  async nestedRepositories(): Promise<string[]> {
    return (await this.untracked()).filter((file) => file.endsWith('/'));
  }

  /** How the files stand against the index. A folder that is ignored as a whole is one entry. */
  async status(): Promise<{ modified: boolean; untracked: string[]; ignored: string[] }> {
    const which = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=dirty'];
    // Git then notes the files that it had to read, and need not read them again.
    const env = { GIT_OPTIONAL_LOCKS: '1' };
    const status = entries(await this.git(['status', '-z', '--no-renames', ...which], { env }));
    const marked = (mark: string) =>
      status.filter((entry) => entry.startsWith(mark)).map((entry) => entry.slice(3));
    // The first column compares the index with the user's HEAD, which is nothing to this checkout.
    const modified = status.some((entry) => /^.[^ ?!]/.test(entry));
    return { modified, untracked: marked('??'), ignored: marked('!!') };
  }
}
