// The `.git` inside a checkout. It borrows the user's objects and reads their config, but shares no
// refs, stash or config file with them, as a linked worktree would. So `git stash` by an agent, or
// `husky` during set-up, stays inside the checkout. The layout is that of gitrepository-layout(5).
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
import { entries } from './git.js';
import type { Repository } from './repository.js';

const UNFINISHED_OPERATIONS = [
  'index.lock',
  'HEAD.lock',
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
  'sequencer',
];

const SHA1_LENGTH = 40;

const quoted = (value: string) => JSON.stringify(value);

/** The blanket rule below does not reach a remote with a push URL, or a longer rule of the user's. */
function pushBlocks(remotes: string): string {
  const rules = entries(remotes).map((entry) => {
    const [key = '', url = ''] = entry.split('\n');
    return `\t${key.endsWith('.pushurl') ? 'insteadOf' : 'pushInsteadOf'} = ${quoted(url)}\n`;
  });
  return rules.join('');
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
  private readonly dir: string;

  constructor(
    checkout: string,
    private readonly repo: Repository,
    private readonly branch: string,
  ) {
    this.dir = path.join(checkout, '.git');
  }

  /** Puts HEAD on the run's branch at `head`, with a copy of `index`. */
  async reset(head: string, index: string, excludes: string): Promise<void> {
    if (!existsSync(path.join(this.dir, 'objects/info/alternates'))) await this.create(head);
    const unfinished = readdirSync(this.dir).filter((name) => UNFINISHED_OPERATIONS.includes(name));
    for (const name of [...unfinished, `refs/heads/${this.branch}.lock`]) {
      rmSync(path.join(this.dir, name), { recursive: true, force: true });
    }
    this.write('HEAD', `ref: refs/heads/${this.branch}\n`);
    this.write(`refs/heads/${this.branch}`, `${head}\n`);
    this.write('info/exclude', excludes);
    rmSync(path.join(this.dir, 'index'), { force: true });
    cpSync(index, path.join(this.dir, 'index'), { preserveTimestamps: true });
  }

  /** Whether something has committed or checked out since the last `reset` to `head`. */
  hasMovedFrom(head: string): boolean {
    const holds = (name: string, text: string) => {
      const file = path.join(this.dir, name);
      return existsSync(file) && readFileSync(file, 'utf8').trim() === text;
    };
    return (
      !holds('HEAD', `ref: refs/heads/${this.branch}`) || !holds(`refs/heads/${this.branch}`, head)
    );
  }

  private async create(head: string): Promise<void> {
    const { gitDir } = this.repo.spec;
    const [refs, remotes] = await Promise.all([
      this.repo.git([
        'for-each-ref',
        '--format=%(objectname) %(refname)',
        'refs/heads',
        'refs/remotes',
        'refs/tags',
      ]),
      this.repo.git(['config', '-z', '--get-regexp', String.raw`^remote\..*\.(push)?url$`], {
        allow: [1],
      }),
    ]);
    rmSync(this.dir, { recursive: true, force: true });
    this.write('packed-refs', refs && `${refs}\n`);
    this.write('config', config(gitDir, head.length > SHA1_LENGTH) + pushBlocks(remotes));
    mkdirSync(path.join(this.dir, 'hooks'));
    for (const name of ['shallow', 'info/attributes']) {
      if (existsSync(path.join(gitDir, name))) {
        this.write(name, readFileSync(path.join(gitDir, name)));
      }
    }
    // Last, because it marks the directory as complete.
    this.write('objects/info/alternates', `${path.join(gitDir, 'objects')}\n`);
  }

  private write(name: string, content: string | Buffer): void {
    const file = path.join(this.dir, name);
    // Overwriting a file makes some file systems flush it, and this runs before every turn.
    if (existsSync(file) && readFileSync(file).equals(Buffer.from(content))) return;
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}
