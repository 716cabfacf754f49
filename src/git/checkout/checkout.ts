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
import { messageOf } from '../../domain/errors.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { someOf } from '../../domain/text.js';
import { type CheckoutPlace, makePlace, removePlace } from '../../store/checkout-place.js';
import { writeWhole } from '../../store/files.js';
import { entries, type Git, gitIn } from '../git.js';
import { keepRefs, keepSubmoduleRefs, type MadeRef } from './kept-refs.js';
import { move } from './move.js';
import { Notices } from './notices.js';
import { PrivateGitDir } from './private-git-dir.js';
import { type Repository, runRef } from '../repository.js';
import { Staging } from '../snapshot/staging.js';
import { updateSubmodules } from './submodules.js';

/** Past this many files, what set-up made is remembered by folder. */
const FILES_TO_LIST = 2000;

const DEPENDENCY_FOLDERS = ['node_modules/', '.venv/'];
/** Slow to make again, and kept true to the sources by cargo. */
const BUILD_CACHES = ['**/target/debug/', '**/target/release/'];

const literalPattern = (file: string) => `/${file.replaceAll(/[\\*?[\] ]/g, String.raw`\$&`)}`;
const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

/** For a list of literal patterns: whether one of them names a file, or a folder above it. */
function matcherOf(list: string): (file: string) => boolean {
  const patterns = new Set(list.split('\n').map((line) => line.replace(/\/$/, '')));
  const matches = (file: string): boolean =>
    file !== '.' && (patterns.has(literalPattern(file)) || matches(path.dirname(file)));
  return matches;
}

export class Checkout {
  readonly dir: string;
  protected readonly privateGit: PrivateGitDir;
  readonly staging: Staging;
  readonly notices: Notices;
  /** Where things go that are removed and that no checkpoint can hold. It outlasts the checkout. */
  readonly setAside: string;
  /** Quintet's own files about this checkout. */
  readonly stateDir: string;
  protected readonly index: string;
  private readonly excludes: string;
  /** The patterns of what was copied in or set up. */
  private readonly furnishings: string;

  constructor(
    readonly place: CheckoutPlace,
    readonly repo: Repository,
    private readonly run: Pick<RunSpec, 'id' | 'branch' | 'copy'>,
  ) {
    this.dir = place.dir;
    this.privateGit = new PrivateGitDir(place.dir, repo, run.branch);
    this.stateDir = `${place.link}.state`;
    this.index = path.join(this.stateDir, 'index');
    this.excludes = path.join(this.stateDir, 'excludes');
    this.furnishings = path.join(this.stateDir, 'furnishings');
    this.notices = new Notices(path.dirname(place.link));
    this.setAside = path.join(path.dirname(place.link), 'set-aside');
    const { git, dir, index, privateGit, notices } = this;
    const furnished = () => matcherOf(textOf(this.furnishings));
    this.staging = new Staging({ git, dir, index, privateGit, notices, furnished, copy: run.copy });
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
    // Before the files, because a filter may look for its key there.
    await this.privateGit.ensure(head);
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

  /** Copies what was made in the checkout's `.git` to the user's repository. */
  async keepAllRefs(): Promise<void> {
    this.tellOfKept(
      await this.keepRefs(async () => [
        ...(await this.copyRefs(await this.privateGit.namedRefs())),
        ...(await keepSubmoduleRefs(this.repo, this.run.id, this.dir)),
      ]),
    );
  }

  async remove(): Promise<void> {
    await this.keepAllRefs();
    // First, so that a removal which is cut short leaves nothing that passes for a checkout.
    await rm(path.join(this.stateDir, 'complete'), { force: true });
    await rm(this.privateGit.dir, { recursive: true, force: true });
    await rm(this.stateDir, { recursive: true, force: true });
    await removePlace(this.place);
  }

  protected copyRefs(made: MadeRef[]): Promise<string[]> {
    return keepRefs(this.repo, this.run.id, this.privateGit.dir, made);
  }

  /** Returns the copies. If they cannot be made, the whole `.git` is set aside. */
  protected async keepRefs(copy: () => Promise<string[]>): Promise<string[]> {
    if (!this.privateGit.exists()) return [];
    try {
      return await copy();
    } catch (error) {
      const to = path.join(this.setAside, `${Date.now()}.git`);
      move(this.privateGit.dir, to);
      this.notices.add(
        `A checkout's .git is now at ${to}, because what was made in it could not be copied to the repository: ${messageOf(error)}`,
      );
      return [];
    }
  }

  protected tellOfKept(refs: string[]): void {
    if (refs.length === 0) return;
    this.notices.add(
      `Commits, branches, tags or stashes were made in a checkout. They are kept in the repository, as ${someOf(refs, 5)}. To list all: git for-each-ref ${runRef(this.run.id, 'kept')}`,
    );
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
