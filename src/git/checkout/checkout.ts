// A folder that caches a checkpoint. Quintet reads and writes it through the user's git directory
// and an index of its own, kept outside: nothing done to the `.git` inside can hide a change.
import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { RunSpec } from '../../domain/run/spec.js';
import { type CheckoutPlace, makePlace, removePlace } from '../../store/checkout-place.js';
import { isStandIn, textOrEmpty } from '../../store/files.js';
import { type Repository, settingsOf } from '../repository.js';
import { CheckoutIndex } from '../snapshot/checkout-index.js';
import { withConfinedGit } from './confined-git.js';
import { Excludes } from './excludes.js';
import { keepNamedRefs } from './kept-refs.js';
import { Notices } from './notices.js';
import { PrivateGitDir } from './private-git-dir.js';
import { updateSubmodules } from './submodules.js';

/** Past this many files, what set-up made is remembered by folder. */
const FILES_TO_LIST = 2000;

export const DEPENDENCY_FOLDERS = ['node_modules/', '.venv/'];
/** Slow to make again, and kept true to the sources by cargo. */
const BUILD_CACHES = ['**/target/debug/', '**/target/release/'];

export class Checkout {
  readonly dir: string;
  /** Quintet's own files about this checkout. */
  readonly stateDir: string;
  /** Where things go that are removed and that no checkpoint can hold. It outlasts the checkout. */
  readonly setAside: string;
  readonly privateGit: PrivateGitDir;
  readonly index: CheckoutIndex;
  readonly excludes: Excludes;
  readonly notices: Notices;

  constructor(
    readonly place: CheckoutPlace,
    readonly repo: Repository,
    readonly run: Pick<RunSpec, 'id' | 'branch' | 'copy' | 'base' | 'limits' | 'sandbox'> & {
      /** Makes a commit here a merge of `base` and this. */
      merges?: string;
    },
  ) {
    this.dir = place.dir;
    this.stateDir = `${place.link}.state`;
    this.setAside = path.join(path.dirname(place.link), 'set-aside');
    this.privateGit = new PrivateGitDir(place.dir, repo, run.branch);
    this.excludes = new Excludes(this.stateDir);
    this.notices = new Notices(path.dirname(place.link));
    const git = repo.gitOn(this.dir, {
      'core.excludesFile': this.excludes.file,
      'core.sparseCheckout': 'false',
      'core.splitIndex': 'false',
      'core.ignoreStat': 'false',
      'core.safecrlf': 'false',
      'submodule.recurse': 'false',
    });
    this.index = new CheckoutIndex(path.join(this.stateDir, 'index'), git, run.copy);
  }

  exists(): boolean {
    return existsSync(this.dir) && existsSync(path.join(this.stateDir, 'complete'));
  }

  /** Makes the checkout anew, with the files of `commit` and HEAD at `head`; `copyIn` adds to it. */
  async create(commit: string, head: string, copyIn: () => void, signal: AbortSignal) {
    await this.remove();
    makePlace(this.place);
    mkdirSync(this.stateDir, { recursive: true });
    const settings = await settingsOf(this.repo.git);
    // Before the files, because a filter may look for its key there.
    await this.privateGit.create(head, settings);
    await Promise.all([
      this.restoreTracked(commit, signal),
      this.excludes.inherit(this.repo, settings),
    ]);
    this.excludes.add(this.run.copy);
    copyIn();
    await this.resetHead(head);
    // Nothing has run here yet, and a submodule may need the user's key.
    await updateSubmodules(this.dir, this.repo.spec.gitDir, this.repo.env, signal);
    writeFileSync(path.join(this.stateDir, 'complete'), '');
  }

  /**
   * Makes the files those of `commit`, with HEAD at `head`. What was copied in or set up stays,
   * unless `ignored` is `remove all`, which keeps only Cargo's builds, or `remove builds too`.
   */
  async restore(
    commit: string,
    head: string,
    ignored: 'keep' | 'remove others' | 'remove all' | 'remove builds too' = 'keep',
  ): Promise<void> {
    await this.restoreTracked(commit);
    const all = [...this.excludes.installed(), ...DEPENDENCY_FOLDERS, ...BUILD_CACHES];
    const kept = {
      keep: all,
      'remove others': all,
      'remove all': BUILD_CACHES,
      'remove builds too': [],
    }[ignored];
    // The second force takes nested repositories too.
    const flags = ['--force', ...kept.map((pattern) => `--exclude=${pattern}`)];
    await this.index.git.clean(ignored === 'keep' ? 'fdq' : 'fdqx', flags);
    await this.resetHead(head);
    await withConfinedGit(this, (env) => updateSubmodules(this.dir, this.repo.spec.gitDir, env));
  }

  async restoreTracked(commit: string, signal?: AbortSignal): Promise<void> {
    await this.index.git(['read-tree', '--reset', '-u', commit], { signal });
  }

  /** Shows the files as a staged change on top of `head`, whatever git commands ran here before. */
  resetHead(head: string): Promise<void> {
    return this.privateGit.reset(head, this.index.file, textOrEmpty(this.excludes.file));
  }

  /** Excludes whatever has appeared since the last snapshot or restore. */
  async excludeUntracked(): Promise<void> {
    const { untracked, ignored } = await this.index.status();
    const made = untracked.filter((file) => {
      const stat = lstatSync(path.join(this.dir, file), { throwIfNoEntry: false });
      return stat && !isStandIn(stat);
    });
    const holdsMade = (name: string) => made.some((file) => file.startsWith(name));
    const many = made.length > FILES_TO_LIST;
    const listed = many ? (await this.index.untracked('--directory')).filter(holdsMade) : made;
    this.excludes.add([...ignored, ...listed]);
  }

  /** For the start of an activity, when nothing else can be using the checkout. */
  clearStaleLock(): void {
    rmSync(`${this.index.file}.lock`, { force: true });
  }

  /** Copies what was made in the checkout's `.git` to the user's repository. */
  keepAllRefs(): Promise<void> {
    return keepNamedRefs(this);
  }

  async remove(): Promise<void> {
    await this.keepAllRefs();
    // First, so that a removal which is cut short leaves nothing that passes for a checkout.
    await rm(path.join(this.stateDir, 'complete'), { force: true });
    await rm(this.privateGit.dir, { recursive: true, force: true });
    await rm(this.stateDir, { recursive: true, force: true });
    await removePlace(this.place);
  }
}
