// A folder that caches a checkpoint. Quintet reads and writes it through the user's git directory
// and an index of its own, kept outside: nothing done to the `.git` inside can hide a change.
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { entries, type Git, gitIn } from './git.js';
import { PrivateGitDir } from './private-git-dir.js';
import type { Repository } from './repository.js';
import { updateSubmodules } from './submodules.js';

/** Past this many files, what set-up made is remembered by folder. */
const FILES_TO_LIST = 2000;

const literalPattern = (file: string) => `/${file.replaceAll(/[\\*?[\] ]/g, String.raw`\$&`)}`;
const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

export class Checkout {
  private readonly privateGit: PrivateGitDir;
  /** Quintet's own files about this checkout. */
  readonly stateDir: string;
  private readonly index: string;
  private readonly excludes: string;

  constructor(
    readonly dir: string,
    readonly repo: Repository,
    branch: string,
  ) {
    this.privateGit = new PrivateGitDir(dir, repo, branch);
    this.stateDir = `${dir}.state`;
    this.index = path.join(this.stateDir, 'index');
    this.excludes = path.join(this.stateDir, 'excludes');
  }

  exists(): boolean {
    return existsSync(this.dir) && existsSync(path.join(this.stateDir, 'complete'));
  }

  /** Makes the checkout anew, with the files of `commit` and HEAD at `head`; `furnish` adds to it. */
  async create(commit: string, head: string, furnish: () => void): Promise<void> {
    await this.remove();
    for (const dir of [this.dir, this.stateDir]) mkdirSync(dir, { recursive: true });
    await Promise.all([this.restoreTracked(commit), this.inheritExcludes()]);
    furnish();
    await this.settle(head);
    writeFileSync(path.join(this.stateDir, 'complete'), '');
  }

  /** Makes the files those of `commit`, with HEAD at `head`. Ignored files stay. */
  async restore(commit: string, head: string): Promise<void> {
    await this.restoreTracked(commit);
    await this.git(['clean', '-ffdq']);
    await this.settle(head);
  }

  async restoreTracked(commit: string): Promise<void> {
    await this.git(['read-tree', '--reset', '-u', commit]);
  }

  /** Shows the files as a staged change on top of `head`, whatever git commands ran here before. */
  resetHead(head: string): Promise<void> {
    return this.privateGit.reset(head, this.index, textOf(this.excludes));
  }

  headMovedFrom(head: string): boolean {
    return this.privateGit.hasMovedFrom(head);
  }

  /** The tree of every file that is not ignored, tracked or not. */
  async snapshot(index = this.index): Promise<string> {
    const env = { GIT_INDEX_FILE: index };
    try {
      await this.git(['add', '--all'], { env });
    } catch (error) {
      // A repository with no commit, made inside the checkout, is the one thing git cannot add.
      const untracked = await this.git(['ls-files', '-z', '--others', '--exclude-standard'], {
        env,
      });
      const nested = entries(untracked).filter((file) => file.endsWith('/'));
      if (nested.length === 0) throw error;
      const without = nested.map((dir) => `:(exclude,literal)${dir}`);
      await this.git(['add', '--all', '--', '.', ...without], { env });
    }
    return this.git(['write-tree'], { env });
  }

  /** A snapshot that is safe to take while an agent or an activity is at work. */
  async peek(): Promise<string> {
    const copy = `${this.index}.${randomUUID()}`;
    cpSync(this.index, copy, { preserveTimestamps: true });
    try {
      return await this.snapshot(copy);
    } finally {
      rmSync(copy, { force: true });
    }
  }

  /** Ignored files, and folders that hold nothing else. */
  async ignored(): Promise<string[]> {
    const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    return entries(await this.git(args));
  }

  /** Keeps these paths out of every snapshot, whatever becomes of `.gitignore`. */
  exclude(files: string[]): void {
    const lines = new Set(textOf(this.excludes).split('\n'));
    const added = files.map(literalPattern).filter((line) => !lines.has(line));
    writeFileAtomic.sync(this.excludes, `${textOf(this.excludes)}\n${added.join('\n')}\n`);
  }

  /** Excludes whatever has appeared since the last snapshot or restore. */
  async excludeUntracked(): Promise<void> {
    const status = entries(
      await this.git([
        'status',
        '-z',
        '--no-renames',
        '--ignored=matching',
        '--untracked-files=all',
      ]),
    );
    const marked = (mark: string) =>
      status.filter((entry) => entry.startsWith(mark)).map((entry) => entry.slice(3));
    const folders = ['ls-files', '-z', '--others', '--exclude-standard', '--directory'];
    const untracked = marked('??');
    this.exclude([
      ...marked('!!'),
      ...(untracked.length > FILES_TO_LIST ? entries(await this.git(folders)) : untracked),
    ]);
  }

  /** For the start of an activity, when nothing else can be using the checkout. */
  clearStaleLock(): void {
    rmSync(`${this.index}.lock`, { force: true });
  }

  async remove(): Promise<void> {
    for (const dir of [this.stateDir, this.dir]) await rm(dir, { recursive: true, force: true });
  }

  private readonly git: Git = (args, options) =>
    gitIn(this.dir, {
      env: {
        ...this.repo.env,
        GIT_DIR: this.repo.spec.gitDir,
        GIT_WORK_TREE: this.dir,
        GIT_INDEX_FILE: this.index,
      },
      config: {
        'core.excludesFile': this.excludes,
        'core.sparseCheckout': 'false',
        'core.splitIndex': 'false',
        'core.ignoreStat': 'false',
        'core.safecrlf': 'false',
        'submodule.recurse': 'false',
      },
    })(args, options);

  private async settle(head: string): Promise<void> {
    await this.resetHead(head);
    await updateSubmodules(this.dir, this.repo.spec.gitDir, this.repo.env);
  }

  /** Git takes one excludes file, so ours starts as a copy of the user's. */
  private async inheritExcludes(): Promise<void> {
    const { env, spec } = this.repo;
    const configured = await this.repo.git(['config', '--path', 'core.excludesFile'], {
      allow: [1],
    });
    const configHome = env.XDG_CONFIG_HOME || path.join(env.HOME ?? '/', '.config');
    const files = [
      configured ? path.resolve(spec.root, configured) : path.join(configHome, 'git/ignore'),
      path.join(spec.gitDir, 'info/exclude'),
    ];
    writeFileSync(this.excludes, files.map(textOf).join('\n'));
  }
}
