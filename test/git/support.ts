import { execFileSync } from 'node:child_process';
import path from 'node:path';
import type { RunSpec } from '../../src/domain/run/spec.js';
import { Repository } from '../../src/git/repository.js';
import { WorkCheckout } from '../../src/git/checkout/work-checkout.js';
import { placeAt } from '../../src/store/checkout-place.js';
import { git } from '../support/repo.js';
import { scratchDir, scratchEnv } from '../support/scratch.js';

const env = scratchEnv();

export function shell(cwd: string, line: string): string {
  const options = { cwd, env, encoding: 'utf8', stdio: 'pipe' } as const;
  return execFileSync('sh', ['-ec', line], options).trim();
}

/** A work checkout of a repository's HEAD. As in a run, each use has an object of its own. */
export async function checkOut(root: string, copy: string[] = []) {
  const repo = new Repository({ root, gitDir: path.join(root, '.git'), startDir: '.' }, env);
  const base = { commit: git(root, 'rev-parse', 'HEAD'), tree: git(root, 'rev-parse', 'HEAD:') };
  const spec = { id: 'run', branch: 'quintet/run', copy, base } as RunSpec;
  const dir = path.join(scratchDir(), 'work');
  const work = () => new WorkCheckout(placeAt(dir), repo, spec);
  async function build(): Promise<void> {
    const { commit } = await work().lastCheckpoint();
    await work().create(commit, base.commit, () => {}, new AbortController().signal);
  }
  await build();
  return {
    work,
    dir,
    base,
    build,
    /** Runs a turn, and gives the whole change since the base as "STATUS path" lines. */
    turn: async (line: string): Promise<string[]> => {
      await work().resetHead(base.commit);
      shell(dir, line);
      const { tree } = await work().checkpoint('Turn');
      const changes = git(root, 'diff-tree', '-r', '--name-status', base.tree, tree);
      return changes.replaceAll('\t', ' ').split('\n').filter(Boolean);
    },
  };
}
