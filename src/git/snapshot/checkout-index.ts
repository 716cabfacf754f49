// Quintet's own index of a checkout's files.
import { entries, type Git } from '../git.js';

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
    const add = ['--all', '--verbose'];
    const changed = await this.git.add(add).then(Boolean, async (error: unknown) => {
      // A repository with no commit, made inside the checkout, is the one thing git cannot add.
      const nested = await this.nestedRepositories();
      if (nested.length === 0) throw error;
      await this.git.add([...add, '--', '.', ...nested.map((dir) => `:(exclude,literal)${dir}`)]);
      // The attempt that failed may have staged the changes already.
      return true;
    });
    if (this.copies.length === 0) return changed;
    // A `!` in .gitignore outranks every exclude of ours.
    const copies = this.copies.map((file) => `:(literal)${file}`);
    const removed = await this.git(['rm', '-rf', '--cached', '--ignore-unmatch', '--', ...copies]);
    return Boolean(removed) || changed;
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
