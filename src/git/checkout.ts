// A folder that caches a checkpoint. Quintet reads and writes it through the user's git directory
// and an index of its own, kept outside: nothing done to the `.git` inside can hide a change.
import { randomUUID } from 'node:crypto';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { RunSpec } from '../domain/spec.js';
import { type CheckoutPlace, makePlace, removePlace } from '../store/checkout-place.js';
import { writeWhole } from '../store/files.js';
import { entries, type Git, gitIn } from './git.js';
import { PrivateGitDir } from './private-git-dir.js';
import type { Repository } from './repository.js';
import { updateSubmodules } from './submodules.js';

/** Past this many files, what set-up made is remembered by folder. */
const FILES_TO_LIST = 2000;

const DEPENDENCY_FOLDERS = ['node_modules/', '.venv/'];
/** Slow to make again, and kept true to the sources by cargo. */
const BUILD_CACHES = ['**/target/debug/', '**/target/release/'];

const literalPattern = (file: string) => `/${file.replaceAll(/[\\*?[\] ]/g, String.raw`\$&`)}`;
const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

export class Checkout {
  readonly dir: string;
  private readonly privateGit: PrivateGitDir;
  /** Quintet's own files about this checkout. */
  readonly stateDir: string;
  protected readonly index: string;
  private readonly excludes: string;
  /** The patterns of what was copied in or set up. */
  private readonly furnishings: string;

  constructor(
    readonly place: CheckoutPlace,
    readonly repo: Repository,
    private readonly run: Pick<RunSpec, 'branch' | 'copy'>,
  ) {
    this.dir = place.dir;
    this.privateGit = new PrivateGitDir(place.dir, repo, run.branch);
    this.stateDir = `${place.link}.state`;
    this.index = path.join(this.stateDir, 'index');
    this.excludes = path.join(this.stateDir, 'excludes');
    this.furnishings = path.join(this.stateDir, 'furnishings');
  }

  exists(): boolean {
    return existsSync(this.dir) && existsSync(path.join(this.stateDir, 'complete'));
  }

  /** Makes the checkout anew, with the files of `commit` and HEAD at `head`; `furnish` adds to it. */
  async create(
    commit: string,
    head: string,
    furnish: () => void,
    signal: AbortSignal,
  ): Promise<void> {
    await this.remove();
    makePlace(this.place);
    mkdirSync(this.stateDir, { recursive: true });
    await Promise.all([
      this.git(['read-tree', '--reset', '-u', commit], { signal }),
      this.inheritExcludes(),
    ]);
    furnish();
    await this.settle(head, signal);
    writeFileSync(path.join(this.stateDir, 'complete'), '');
  }

  /**
   * Makes the files those of `commit`, with HEAD at `head`. What was copied in or set up stays,
   * unless `ignored` is `remove all`.
   */
  async restore(
    commit: string,
    head: string,
    ignored: 'keep' | 'remove others' | 'remove all' = 'keep',
  ): Promise<void> {
    await this.restoreTracked(commit);
    const installed = [...textOf(this.furnishings).split('\n'), ...DEPENDENCY_FOLDERS];
    const kept = [...(ignored === 'remove all' ? [] : installed), ...BUILD_CACHES].filter(Boolean);
    const flags = ignored === 'keep' ? '-ffdq' : '-ffdqx';
    await this.git(['clean', flags, ...kept.map((pattern) => `--exclude=${pattern}`)]);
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

  /** Stages every file that is not ignored, tracked or not. False when none had changed. */
  protected async stage(index = this.index): Promise<boolean> {
    const env = { GIT_INDEX_FILE: index };
    const add = ['add', '--all', '--verbose'];
    const changed = await this.git(add, { env }).then(Boolean, async (error: unknown) => {
      // A repository with no commit, made inside the checkout, is the one thing git cannot add.
      const nested = await this.nestedRepositories(index);
      if (nested.length === 0) throw error;
      const without = nested.map((dir) => `:(exclude,literal)${dir}`);
      await this.git([...add, '--', '.', ...without], { env });
      // The attempt that failed may have staged the changes already.
      return true;
    });
    if (this.run.copy.length === 0) return changed;
    // A `!` in .gitignore outranks every exclude of ours.
    const copies = this.run.copy.map((file) => `:(literal)${file}`);
    const rm = ['rm', '-rf', '--cached', '--ignore-unmatch', '--', ...copies];
    return Boolean(await this.git(rm, { env })) || changed;
  }

  protected stagedTree(index = this.index): Promise<string> {
    return this.git(['write-tree'], { env: { GIT_INDEX_FILE: index } });
  }

  /** Untracked folders that have a `.git` of their own. */
  protected async nestedRepositories(index = this.index): Promise<string[]> {
    const options = { env: { GIT_INDEX_FILE: index } };
    const untracked = await this.git(['ls-files', '-z', '--others', '--exclude-standard'], options);
    return entries(untracked).filter((file) => file.endsWith('/'));
  }

  /** A snapshot that is safe to take while an agent or an activity is at work. */
  async peek(options: { withoutEmptyFilesNewSince?: string } = {}): Promise<string> {
    const copy = `${this.index}.${randomUUID()}`;
    cpSync(this.index, copy, { preserveTimestamps: true });
    try {
      await this.stage(copy);
      const tree = await this.stagedTree(copy);
      if (!options.withoutEmptyFilesNewSince) return tree;
      const changed = await this.repo.changedFiles(options.withoutEmptyFilesNewSince, tree);
      const empty = changed.filter(
        (file) =>
          file.status === 'added' &&
          !lstatSync(path.join(this.dir, file.path), { throwIfNoEntry: false })?.size,
      );
      if (empty.length === 0) return tree;
      const env = { GIT_INDEX_FILE: copy };
      const input = empty.map((file) => file.path).join('\0');
      await this.git(['update-index', '--force-remove', '-z', '--stdin'], { env, input });
      return await this.stagedTree(copy);
    } finally {
      rmSync(copy, { force: true });
    }
  }

  /** How the files stand against the index. A folder that is ignored as a whole is one entry. */
  protected async survey(): Promise<{ modified: boolean; untracked: string[]; ignored: string[] }> {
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

  /** Keeps these paths out of every snapshot, whatever becomes of `.gitignore`. */
  exclude(files: string[]): void {
    for (const list of [this.excludes, this.furnishings]) {
      const lines = new Set(textOf(list).split('\n'));
      const added = files.map(literalPattern).filter((line) => !lines.has(line));
      if (added.length > 0) writeWhole(list, `${textOf(list)}\n${added.join('\n')}\n`);
    }
  }

  /** Excludes whatever has appeared since the last snapshot or restore. */
  async excludeUntracked(): Promise<void> {
    const { untracked, ignored } = await this.survey();
    const folders = ['ls-files', '-z', '--others', '--exclude-standard', '--directory'];
    this.exclude([
      ...ignored,
      ...(untracked.length > FILES_TO_LIST ? entries(await this.git(folders)) : untracked),
    ]);
  }

  /** For the start of an activity, when nothing else can be using the checkout. */
  clearStaleLock(): void {
    rmSync(`${this.index}.lock`, { force: true });
  }

  async remove(): Promise<void> {
    await rm(this.stateDir, { recursive: true, force: true });
    await removePlace(this.place);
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

  private async settle(head: string, signal?: AbortSignal): Promise<void> {
    await this.resetHead(head);
    await updateSubmodules(this.dir, this.repo.spec.gitDir, this.repo.env, signal);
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
