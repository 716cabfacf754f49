// The `.git` inside a checkout. It borrows the user's objects and reads their config, but shares no
// refs, stash or config file with them, as a linked worktree would. So `git stash` by an agent, or
// `husky` during set-up, stays inside the checkout. The layout is that of gitrepository-layout(5).
import { hash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { copyFilterFiles } from './filter-files.js';
import { cutLinks, textOrEmpty } from '../../store/files.js';
import { type Git, gitIn } from '../git.js';
import { type IndexEntries, readIndex } from '../snapshot/index-entries.js';
import { listRefs, localRefs, type Ref } from '../refs.js';
import { type Repository, settingsOf, SKIP_BROKEN_REFS } from '../repository.js';

const UNFINISHED_OPERATIONS = [
  'index.lock',
  'HEAD.lock',
  'MERGE_HEAD',
  'MERGE_MODE',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
  'sequencer',
];

/** A missing object would have git fetch, with whatever program the directory's config names. */
export const NO_FETCHING = { GIT_ALLOW_PROTOCOL: 'none' };

const SHA1_LENGTH = 40;

/** Written last, so it marks the directory as complete. */
const ALTERNATES = 'objects/info/alternates';
/** The copies of the user's refs, as they were made. */
const GIVEN_REFS = 'quintet/refs';
/** Each name that the run's branch has had. */
const OWN_BRANCHES = 'quintet/branches';
/** The digest of the index that Quintet last wrote or read. */
const READ_INDEX = 'quintet/index';

const quoted = (value: string) => JSON.stringify(value);

/** The blanket rule below does not reach a remote with a push URL, or a longer rule of the user's. */
function pushBlocks(settings: [key: string, value: string][]): string {
  const urls = settings.filter(([key]) => /^remote\..*\.(push)?url$/.test(key));
  const rule = (key: string) => (key.endsWith('.pushurl') ? 'insteadOf' : 'pushInsteadOf');
  return urls.map(([key, url]) => `\t${rule(key)} = ${quoted(url)}\n`).join('');
}

function config(gitDir: string, sha256: boolean): string {
  return `[include]
\tpath = ${quoted(path.join(gitDir, 'config'))}
[core]
\trepositoryformatversion = ${sha256 ? '1\n[extensions]\n\tobjectformat = sha256\n[core]' : '0'}
\tbare = false
\tsparseCheckout = false
\tfsmonitor = false
[gc]
\tauto = 0
[lfs]
\tstorage = ${quoted(path.join(gitDir, 'lfs'))}
[url "quintet-never-pushes://"]
\tpushInsteadOf = ""
`;
}

export class PrivateGitDir {
  readonly dir: string;
  private readonly git: Git;

  constructor(
    checkout: string,
    private readonly repo: Repository,
    private readonly branch: string,
  ) {
    this.dir = path.join(checkout, '.git');
    const env = { ...repo.env, ...SKIP_BROKEN_REFS, ...NO_FETCHING, GIT_DIR: this.dir };
    this.git = gitIn(checkout, { env });
  }

  /** Whether there is any `.git`, even one that replaced Quintet's. */
  exists(): boolean {
    return this.has('HEAD');
  }

  isReplaced(): boolean {
    return this.exists() && !this.has(ALTERNATES);
  }

  /** Puts HEAD on the run's branch at `head`, with a copy of `index`. */
  async reset(head: string, index: string, excludes: string): Promise<void> {
    if (!this.has(ALTERNATES)) await this.create(head, await settingsOf(this.repo.git));
    const unfinished = readdirSync(this.dir).filter((name) => UNFINISHED_OPERATIONS.includes(name));
    const own = `refs/heads/${this.branch}`;
    // After a rename, `feature` is in the way of `feature/login`, and the reverse.
    const inTheWay = this.ownBranches()
      .filter((ref) => own.startsWith(`${ref}/`) && !this.has(`${ref}/`))
      .concat(this.has(`${own}/`) ? own : []);
    for (const name of [...unfinished, ...inTheWay, `${own}.lock`]) {
      rmSync(this.file(name), { recursive: true, force: true });
    }
    this.write(OWN_BRANCHES, this.ownBranches().join('\n'));
    this.write('HEAD', `ref: refs/heads/${this.branch}\n`);
    this.write(`refs/heads/${this.branch}`, `${head}\n`);
    this.write('info/exclude', excludes);
    rmSync(path.join(this.dir, 'index'), { force: true });
    cpSync(index, path.join(this.dir, 'index'), { preserveTimestamps: true });
    this.markIndexRead(this.indexDigest());
  }

  /** The next commit gets `commit` as its second parent. `reset` undoes this. */
  beginMerge(commit: string): void {
    this.write('MERGE_HEAD', `${commit}\n`);
    this.write('MERGE_MODE', 'no-ff');
  }

  /** The digest of the index, or undefined if Quintet has read this version already. */
  unreadIndex(): string | undefined {
    const digest = this.indexDigest();
    return digest === this.read(READ_INDEX) ? undefined : digest;
  }

  markIndexRead(version: string): void {
    // Overwriting a file makes some file systems flush it.
    rmSync(this.file(READ_INDEX), { force: true });
    this.write(READ_INDEX, version);
  }

  /** Undefined when the index is broken or gone, or descends from none of Quintet's. */
  async staged(): Promise<IndexEntries | undefined> {
    if (!this.has(ALTERNATES) || !this.has('index')) return undefined;
    return readIndex(this.git).catch(() => undefined);
  }

  /** The branches, tags and stashes that were made or moved here, apart from the run's branch. */
  async namedRefs(): Promise<Ref[]> {
    const own = this.ownBranches();
    if (this.hasOnlyRefFiles(own)) return [];
    const given = new Set(this.givenRefs().split('\n'));
    return (await localRefs(this.git)).filter(
      ({ id, name }) => !own.includes(`refs/${name}`) && !given.has(`${id} refs/${name}`),
    );
  }

  hasWorktrees(): boolean {
    return this.has('worktrees');
  }

  /** The commits that `reset` would leave on no ref, here or in the user's repository. */
  async ownCommits(): Promise<Ref[]> {
    const worktrees = this.hasWorktrees() ? readdirSync(path.join(this.dir, 'worktrees')) : [];
    const heads = ['HEAD', ...worktrees.map((name) => `worktrees/${name}/HEAD`)];
    const detached = heads.filter((head) => !this.read(head).startsWith('ref:'));
    const found: Ref[] = [];
    for (const ref of [...this.ownBranches(), ...detached]) {
      const id = await this.git.with({ allow: [1] }).revparse(['--quiet', '--verify', ref]);
      if (id && (await this.repo.find(id)) !== 'on a ref') found.push({ id, name: 'HEAD' });
    }
    return found;
  }

  /** Whether something has committed or checked out since the last `reset` to `head`. */
  hasMovedFrom(head: string): boolean {
    const holds = (name: string, text: string) => this.read(name).trim() === text;
    return (
      !holds('HEAD', `ref: refs/heads/${this.branch}`) || !holds(`refs/heads/${this.branch}`, head)
    );
  }

  /** `settings` are those of the user's repository. */
  async create(head: string, settings: [key: string, value: string][]): Promise<void> {
    const { gitDir } = this.repo.spec;
    const refs = await listRefs(this.repo.git, 'refs/heads', 'refs/remotes', 'refs/tags');
    rmSync(this.dir, { recursive: true, force: true });
    const packed = refs.map(({ id, name }) => `${id} ${name}\n`).join('');
    for (const name of ['packed-refs', GIVEN_REFS]) this.write(name, packed);
    this.write('config', config(gitDir, head.length > SHA1_LENGTH) + pushBlocks(settings));
    mkdirSync(path.join(this.dir, 'hooks'));
    for (const name of ['shallow', 'info/attributes']) {
      const users = path.join(gitDir, name);
      if (existsSync(users)) this.write(name, readFileSync(users));
    }
    if (settings.some(([key]) => /^filter\.(?!lfs\.)/.test(key))) {
      copyFilterFiles(gitDir, this.dir);
    }
    this.write(ALTERNATES, `${path.join(gitDir, 'objects')}\n`);
  }

  /** True when no other ref can have been made or moved, which saves asking git. */
  private hasOnlyRefFiles(refs: string[]): boolean {
    if (!this.has(GIVEN_REFS) || this.read('packed-refs') !== this.read(GIVEN_REFS)) return false;
    return readdirSync(path.join(this.dir, 'refs'), { recursive: true, encoding: 'utf8' }).every(
      (name) => name === 'tags' || refs.some((ref) => `${ref}/`.startsWith(`refs/${name}/`)),
    );
  }

  private ownBranches(): string[] {
    const earlier = this.read(OWN_BRANCHES)
      .split('\n')
      .filter((ref) => /^refs\/heads\/(?!.*\.\.)/.test(ref));
    return [...new Set([...earlier, `refs/heads/${this.branch}`])];
  }

  /** An earlier release kept no list. Its `packed-refs` is one, until git rewrites it with a header. */
  private givenRefs(): string {
    if (this.has(GIVEN_REFS)) return this.read(GIVEN_REFS);
    const packed = this.read('packed-refs');
    return packed.startsWith('#') ? '' : packed;
  }

  private indexDigest(): string {
    const index = this.has('index') ? readFileSync(path.join(this.dir, 'index')) : '';
    return hash('sha256', index);
  }

  /** Where a file of this directory is, with no link on the way that could lead elsewhere. */
  private file(name: string): string {
    const within = path.join('.git', name);
    if (!within.startsWith('.git/')) throw new Error(`${name} is no file of a git directory.`);
    cutLinks(path.dirname(this.dir), within);
    return path.join(this.dir, name);
  }

  private has(name: string): boolean {
    return existsSync(this.file(name));
  }

  private read(name: string): string {
    return textOrEmpty(this.file(name));
  }

  private write(name: string, content: string | Buffer): void {
    const file = this.file(name);
    // Overwriting a file makes some file systems flush it, and this runs before every turn.
    if (existsSync(file) && readFileSync(file).equals(Buffer.from(content))) return;
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}
