// The user's repository. Quintet adds objects, refs under refs/quintet/ and one branch for each run.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import type { Checkpoint, RepoSpec, RunSpec } from '../domain/run/spec.js';
import type { DiffStat } from '../domain/run/state.js';
import { entries, type Git, gitIn } from './git.js';
import { outwaitLock } from './stale-lock.js';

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

/** A checkout has copies of the user's refs, whose objects a gc may have removed since. */
export const SKIP_BROKEN_REFS = { GIT_REF_PARANOIA: '0' };

export function runRef(runId: string, name: string): string {
  return `refs/quintet/${runId}/${name}`;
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

  /** Call before writing one of a run's own refs, so that a crash in mid-write cannot block it. */
  unlock(ref: string): Promise<void> {
    return outwaitLock(path.join(this.spec.gitDir, `${ref}.lock`));
  }

  /** The base may be on no branch by the time that the first checkpoint names it as its parent. */
  async keepBase({ id, base }: Pick<RunSpec, 'id' | 'base'>): Promise<void> {
    const ref = runRef(id, 'base');
    await this.unlock(ref);
    await this.git(['update-ref', ref, base.commit]);
  }

  /** Whether some ref leads to a commit. */
  async reaches(commit: string): Promise<boolean> {
    const args = ['rev-list', '--count', commit, '--not', '--all'];
    return (await this.git(args, { allow: [128] })) === '0';
  }

  /** Makes a checkpoint of `tree`, and keeps it under `ref`. */
  async checkpoint(
    ref: string,
    tree: string,
    parent: string,
    message: string,
  ): Promise<Checkpoint> {
    const commit = await this.git(
      ['commit-tree', '--no-gpg-sign', '-p', parent, '-m', message, tree],
      { env: QUINTET_IDENTITY },
    );
    await this.unlock(ref);
    await this.git(['update-ref', ref, commit]);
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
    await this.git(['fetch', ...options, '--no-auto-gc', '--no-prune', '--stdin', source], {
      input: `${refspecs.join('\n')}\n`,
      env: SKIP_BROKEN_REFS,
      config: {
        'protocol.file.allow': 'always',
        // The others send no object by its id alone.
        'protocol.version': '2',
        'fetch.writeCommitGraph': 'false',
      },
    });
  }

  async changedFiles(from: string, to: string): Promise<ChangedFile[]> {
    const fields = entries(await this.git(['diff-tree', '-r', '-z', '--name-status', from, to]));
    return fields.flatMap((letter, index) =>
      index % 2 === 0
        ? { path: fields[index + 1] ?? '', status: STATUS[letter] ?? 'modified' }
        : [],
    );
  }

  async diffStat(from: string, to: string): Promise<DiffStat> {
    const line = await this.git(['diff-tree', '-r', '-M', '--shortstat', from, to]);
    const count = (word: string) => Number(new RegExp(`(\\d+) ${word}`).exec(line)?.[1] ?? 0);
    return { files: count('file'), insertions: count('insertion'), deletions: count('deletion') };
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
    const { root, gitDir } = this.spec;
    const git = root === gitDir || !existsSync(root) ? this.git : gitIn(root, { env: this.env });
    const keys = ['config', '-z', '--name-only', '--get-regexp', String.raw`^diff\..*\.textconv$`];
    const converters = entries(await git(keys, { allow: [1] }));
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
    return entries(
      await this.git([
        'log',
        '-z',
        '-n30',
        '--no-merges',
        '--no-show-signature',
        '--format=%s',
        from,
      ]),
    );
  }

  async storeText(ref: string, text: string): Promise<string> {
    const blob = await this.git(['hash-object', '-w', '--stdin'], { input: text });
    // In a commit, because a git host may refuse a ref to anything else.
    const tree = await this.git(['mktree'], { input: `100644 blob ${blob}\ttext\n` });
    const commit = ['commit-tree', '--no-gpg-sign', '-m', 'Text', tree];
    await this.unlock(ref);
    await this.git(['update-ref', ref, await this.git(commit, { env: QUINTET_IDENTITY })]);
    return blob;
  }

  readText(blob: string): Promise<string> {
    return this.git(['cat-file', 'blob', blob]);
  }
}
