// The user's repository. Quintet adds objects, refs under refs/quintet/ and one branch for each run.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import type { RepoSpec, RunSpec } from '../domain/run/spec.js';
import type { DiffStat } from '../domain/run/checkout.js';
import { textOrEmpty } from '../store/files.js';
import { entries, type Git, gitIn } from './git.js';
import { waitOrRemoveLock } from './stale-lock.js';

export interface ChangedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted' };

export const QUINTET_IDENTITY = {
  GIT_AUTHOR_NAME: 'Quintet',
  GIT_AUTHOR_EMAIL: 'quintet@localhost',
  GIT_COMMITTER_NAME: 'Quintet',
  GIT_COMMITTER_EMAIL: 'quintet@localhost',
};

/** The message of a snapshot of the user's own checkout. */
export const UNCOMMITTED = 'Uncommitted changes';

/** A checkout has copies of the user's refs, whose objects a gc may have removed since. */
export const SKIP_BROKEN_REFS = { GIT_REF_PARANOIA: '0' };

/** Unlike plumbing, `git diff` follows the user's settings. */
const NO_DIFF_SETTINGS = ['-O/dev/null', '--diff-algorithm=myers', '--ignore-submodules=none'];

export const runRef = (runId: string, name: string) => `refs/quintet/${runId}/${name}`;

/** Every setting that git reads, grouped by file. */
export async function settingsOf(git: Git): Promise<[key: string, value: string][]> {
  return Object.values((await git.listConfig()).values)
    .flatMap((ofFile) => Object.entries(ofFile))
    .flatMap(([key, values]) => [values].flat().map((value): [string, string] => [key, value]));
}

function diffArgs(from: string, to: string, file: string, options: string[]): string[] {
  return ['diff-tree', '-r', '-p', '-M', ...options, `--output=${file}`, from, to];
}

export class Repository {
  readonly git: Git;

  constructor(
    readonly spec: RepoSpec,
    readonly env: Environment,
  ) {
    this.git = gitIn(spec.gitDir, { env: { ...env, GIT_DIR: spec.gitDir } });
  }

  /** Git on this repository, with the files in `dir`. */
  gitOn(dir: string, config: Record<string, string>): Git {
    const env = { ...this.env, GIT_DIR: this.spec.gitDir, GIT_WORK_TREE: dir };
    return gitIn(dir, { env, config });
  }

  /** Call before writing one of a run's own refs, so that a crash in mid-write cannot block it. */
  unlock(ref: string): Promise<void> {
    return waitOrRemoveLock(path.join(this.spec.gitDir, `${ref}.lock`));
  }

  /** For one of a run's own refs. */
  async setRef(ref: string, commit: string): Promise<void> {
    await this.unlock(ref);
    // Reading the ref's file, where it has one, costs less than starting git.
    if (textOrEmpty(path.join(this.spec.gitDir, ref)) === `${commit}\n`) return;
    await this.git(['update-ref', ref, commit]);
  }

  /** The base may be on no branch by the time that the first checkpoint names it as its parent. */
  keepBase({ id, base }: Pick<RunSpec, 'id' | 'base'>): Promise<void> {
    return this.setRef(runRef(id, 'base'), base.commit);
  }

  /** Whether a commit is here with all its history, and whether some ref leads to it. */
  async find(commit: string): Promise<'missing' | 'on no ref' | 'on a ref'> {
    const count = await this.git(['rev-list', '--count', commit, '--not', '--all'], {
      allow: [128],
    });
    if (!count) return 'missing';
    return count === '0' ? 'on a ref' : 'on no ref';
  }

  /** Makes a commit of `tree` in Quintet's name, and keeps it under `ref`. */
  async checkpoint(ref: string, tree: string, parent: string | null, message: string) {
    const args = ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), '-m', message];
    const commit = await this.git([...args, tree], { env: QUINTET_IDENTITY });
    await this.setRef(ref, commit);
    return { commit, tree };
  }

  /** The commit that a ref names, or undefined when there is no such ref. */
  async commitAt(ref: string) {
    const format = '--format=%(objectname)%00%(tree)%00%(parent)%00%(subject)';
    const [commit, tree = '', parents = '', subject = ''] = (
      await this.git(['for-each-ref', '--count=1', format, ref])
    ).split('\0');
    return commit ? { commit, tree, parents, subject } : undefined;
  }

  /** Fetches from a checkout's own `.git`, and nothing but what is named. */
  async fetchLocal(source: string, refspecs: string[]): Promise<void> {
    const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
    const git = this.git.with({
      input: `${refspecs.join('\n')}\n`,
      env: SKIP_BROKEN_REFS,
      config: {
        'protocol.file.allow': 'always',
        // The others send no object by its id alone.
        'protocol.version': '2',
        'fetch.writeCommitGraph': 'false',
      },
    });
    await git.fetch([...options, '--no-auto-gc', '--no-prune', '--stdin', source]);
  }

  async filesIn(tree: string): Promise<string[]> {
    return entries(await this.git(['ls-tree', '-r', '-z', '--name-only', tree]));
  }

  async changedFiles(from: string, to: string): Promise<ChangedFile[]> {
    const fields = entries(await this.git(['diff-tree', '-r', '-z', '--name-status', from, to]));
    return fields.flatMap((letter, index) =>
      index % 2 === 0
        ? { path: fields[index + 1] ?? '', status: STATUS[letter] ?? 'modified' }
        : [],
    );
  }

  async changedPaths(from: string, to: string, only?: ChangedFile['status']): Promise<string[]> {
    const changed = from === to ? [] : await this.changedFiles(from, to);
    return changed.filter(({ status }) => !only || status === only).map((file) => file.path);
  }

  async diffStat(from: string, to: string): Promise<DiffStat> {
    const args = [...NO_DIFF_SETTINGS, '-M', '--stat-count=1', from, to, '--'];
    const { changed, insertions, deletions } = await this.git.diffSummary(args);
    return { files: changed, insertions, deletions };
  }

  /** Writes a patch straight to a file, so that its size costs no memory here. */
  async writeDiff(from: string, to: string, file: string, options: string[] = []): Promise<void> {
    await this.git(diffArgs(from, to, file, options));
  }

  /**
   * A patch for reading, through the user's `textconv` programs, as for encrypted files. The
   * attributes are those of the user's own checkout, so that no change can hide itself.
   */
  async writeReadableDiff(from: string, to: string, file: string): Promise<void> {
    const { root, gitDir, later } = this.spec;
    const hasCheckout = root !== gitDir && !later && existsSync(root);
    const git = hasCheckout ? gitIn(root, { env: this.env }) : this.git;
    const keys = (await settingsOf(git)).map(([key]) => key);
    const converters = keys.filter((key) => /^diff\..*\.textconv$/.test(key));
    if (converters.length === 0) return this.writeDiff(from, to, file);
    // A cache would be a ref in the user's repository, with the plain text.
    const config = Object.fromEntries(
      converters.map((key) => [key.replace(/textconv$/, 'cachetextconv'), 'false']),
    );
    // A converter may be missing, or refuse a file.
    await git(diffArgs(from, to, file, ['--textconv']), { config }).catch(() =>
      this.writeDiff(from, to, file),
    );
  }

  /** Merges two commits with no checkout. Files in conflict get markers in the tree. */
  async merge(ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }> {
    const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
    const [tree, ...conflicts] = entries(await this.git(args, { allow: [1] }));
    if (!tree) throw new Error(`git merge-tree could not merge ${theirs} into ${ours}.`);
    return { tree, conflicts };
  }

  async recentSubjects(from: string): Promise<string[]> {
    const options = { format: { subject: '%s' }, splitter: '\n', maxCount: 30 };
    const flags = { '--no-merges': null, '--no-show-signature': null, [from]: null };
    const { all } = await this.git.log({ ...options, ...flags });
    return all.map(({ subject }) => subject).filter(Boolean);
  }

  async storeText(ref: string, text: string): Promise<string> {
    const blob = await this.git(['hash-object', '-w', '--stdin'], { input: text });
    // In a commit, because a git host may refuse a ref to anything else.
    const tree = await this.git(['mktree'], { input: `100644 blob ${blob}\ttext\n` });
    await this.checkpoint(ref, tree, null, 'Text');
    return blob;
  }

  readText(blob: string): Promise<string> {
    return this.git.catFile(['blob', blob]);
  }
}
