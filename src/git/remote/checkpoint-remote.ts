// The git remote in which a run outlives its host. It holds the run's refs, and under `state` a chain
// of commits with its small files. Every push is atomic and must extend that chain, so a host that
// has been replaced can change nothing.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../domain/errors.js';
import { branchOf } from '../../domain/run/spec.js';
import type { Git } from '../git.js';
import { listRefs } from '../refs.js';
import { fetchInto } from './mirror.js';
import { type Repository, runRef } from '../repository.js';

/** What was last fetched, apart from what this host has made. */
const fetchedRef = (runId: string, name: string) => `refs/quintet-fetched/${runId}/${name}`;

export class CheckpointRemote {
  private readonly state: string;
  private readonly branch: string;

  constructor(
    private readonly repo: Repository,
    private readonly url: string,
    private readonly id: string,
  ) {
    this.state = runRef(id, 'state');
    this.branch = `refs/heads/${branchOf(id)}`;
  }

  async isUsed(): Promise<boolean> {
    return (await this.repo.git.listRemote(['--', this.url, runRef(this.id, '*')])) !== '';
  }

  /** With the run's sub-issues, whose commits a lead merges. */
  async fetch(signal?: AbortSignal): Promise<void> {
    const refspecs = ['/*', '.*'].map(
      (rest) => `+refs/quintet/${this.id}${rest}:refs/quintet-fetched/${this.id}${rest}`,
    );
    await fetchInto(this.repo, ['--prune', '--', this.url, ...refspecs], signal);
  }

  /** The commit that one of the run's refs had at the last fetch. */
  async fetched(name: string): Promise<string | undefined> {
    return (await this.repo.commitAt(fetchedRef(this.id, name)))?.commit;
  }

  /** Writes the run's small files into `dir`, as they were at the last fetch. */
  async writeFetchedFiles(dir: string): Promise<void> {
    const state = await this.fetched('state');
    if (state) await this.inFolder(dir)(['read-tree', '--reset', '-u', state]);
  }

  /** Makes this host's refs of the run those that were fetched, and writes its files into `dir`. */
  async adopt(dir: string): Promise<void> {
    const prefix = fetchedRef(this.id, '');
    const localName = (name: string) => (name === 'branch' ? this.branch : runRef(this.id, name));
    const fetched = await listRefs(this.repo.git, prefix);
    const wanted = new Map(
      fetched.map(({ id, name }) => [localName(name.slice(prefix.length)), id]),
    );
    const stale = (await this.ownRefs()).filter(({ name }) => !wanted.has(name));
    const commands = [
      ...stale.map(({ name }) => ['delete', name]),
      ...[...wanted].map((pair) => ['update', ...pair]),
    ];
    // Given no input at all, git would wait for some.
    if (commands.length === 0) return;
    for (const [, ref] of commands) this.unlock(`${ref}`);
    await this.repo.git(['update-ref', '--stdin'], {
      input: commands.map((words) => `${words.join(' ')}\n`).join(''),
    });
    await this.writeFetchedFiles(dir);
  }

  /** Adds these files of `dir` to the state, and says how the run's refs now stand. */
  async record(dir: string, files: string[]): Promise<string> {
    const git = this.inFolder(dir);
    rmSync(path.join(dir, 'state.index.lock'), { force: true });
    await git(['update-index', '--add', '--remove', '-z', '--stdin'], { input: files.join('\0') });
    const [tree, last] = await Promise.all([git(['write-tree']), this.repo.commitAt(this.state)]);
    if (tree !== last?.tree) {
      this.unlock(this.state);
      await this.repo.checkpoint(this.state, tree, last?.commit ?? null, 'State');
    }
    return (await this.ownRefs()).map(({ id, name }) => `${id}:${name}`).join('\n');
  }

  /** Pushes the refs as `record` gave them. False when another host has extended the state. */
  async push(refs: string, signal?: AbortSignal): Promise<boolean> {
    const refspecs = refs
      .replace(`:${this.branch}`, `:${runRef(this.id, 'branch')}`)
      .split('\n')
      .map((refspec) => (refspec.endsWith(`:${this.state}`) ? refspec : `+${refspec}`));
    const flags = ['--atomic', '--no-verify', '--no-signed', '--no-follow-tags'];
    try {
      await this.repo.git(['push', ...flags, '--', this.url, ...refspecs], { signal });
      return true;
    } catch (error) {
      if (/\((fetch first|non-fast-forward)\)/.test(messageOf(error))) return false;
      throw error;
    }
  }

  private ownRefs() {
    return listRefs(this.repo.git, runRef(this.id, ''), this.branch);
  }

  private unlock(ref: string): void {
    rmSync(path.join(this.repo.spec.gitDir, `${ref}.lock`), { force: true });
  }

  private inFolder(dir: string): Git {
    return this.repo
      .gitOn(dir, { 'core.autocrlf': 'false', 'core.attributesFile': '/dev/null' })
      .with({ env: { GIT_INDEX_FILE: path.join(dir, 'state.index') } });
  }
}
