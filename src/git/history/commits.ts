// Questions about the commits of a run's branch.
import { QuintetError } from '../../domain/errors.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { entries, lines } from '../git.js';
import { type Repository, runRef } from '../repository.js';

export interface Commit extends Checkpoint {
  parents: string[];
  author: { name: string; email: string; date: string };
  message: string;
}

const FIELDS = ['%H', '%T', '%P', '%an', '%ae', '%ad', '%B'];

/** Those that `git rev-list` names for these arguments, the oldest first. */
export async function listCommits({ git }: Repository, ...args: string[]): Promise<Commit[]> {
  const format = ['--no-commit-header', '--date=raw', `--format=${FIELDS.join('%n')}%x00`];
  const listed = await git(['rev-list', '--reverse', '--encoding=UTF-8', ...format, ...args]);
  return entries(listed).map((entry) => {
    const [commit = '', tree = '', parents = '', name = '', email = '', date = '', ...message] =
      entry.trimStart().split('\n');
    return {
      commit,
      tree,
      parents: parents.split(' ').filter(Boolean),
      author: { name, email, date },
      message: message.join('\n').trim(),
    };
  });
}

export async function checkpointOf({ git }: Repository, commit: string): Promise<Checkpoint> {
  return { commit, tree: await git.revparse([`${commit}^{tree}`]) };
}

/** Undefined when there is no such branch. */
export async function tipOf({ git }: Repository, branch: string): Promise<Checkpoint | undefined> {
  const ref = `refs/heads/${branch}`;
  // The pattern also matches the branches below this name.
  const found = lines(
    await git(['for-each-ref', '--format=%(refname) %(objectname) %(tree)', ref]),
  );
  const [, commit, tree] = found.find((line) => line.startsWith(`${ref} `))?.split(' ') ?? [];
  return commit && tree ? { commit, tree } : undefined;
}

export async function requireTip(repo: Repository, branch: string, was?: string | null) {
  const tip = await tipOf(repo, branch);
  if (tip) return tip;
  const mend = `To bring it back: git branch ${branch} ${was ?? 'COMMIT'}`;
  throw new QuintetError(`The branch ${branch} is gone.`, mend);
}

/** Where the first run of a branch records the commit that the branch was last rebased onto. */
export const syncedRef = (first: string) => runRef(first, 'synced');

/**
 * The commit after which a branch has only its own work. It is the latest of the run's base, the
 * last sync's, and the merge base with the target: the target may have been rewritten since.
 */
export async function forkOf(
  repo: Repository,
  { first, base }: { first: string; base: string },
  head: string,
  target?: string,
): Promise<string> {
  const [shared, synced] = await Promise.all([
    target && repo.git(['merge-base', target, head], { allow: [1] }),
    repo.commitAt(syncedRef(first)),
  ]);
  if (shared === head || (shared === base && !synced)) return shared;
  const candidates = [...new Set([base, shared, synced?.commit])].flatMap((each) => each || []);
  const counted = await Promise.all(
    candidates.map(async (commit) => {
      const range = `${commit}...${head}`;
      const counts = await repo.git(['rev-list', '--count', '--left-right', range], {
        allow: [128],
      });
      const [lacks, adds] = counts.split('\t');
      return lacks === '0' ? [{ commit, adds: Number(adds) }] : [];
    }),
  );
  const [latest] = counted.flat().sort((a, b) => a.adds - b.adds);
  if (latest) return latest.commit;
  throw new QuintetError(
    `The branch of ${first} no longer has the commit that it started from.`,
    'Start a new run from that branch, with --base.',
  );
}

/** Whether a remote has any commit of `range`. `pushed` is one that a run has pushed to a URL. */
export async function isPushed({ git }: Repository, range: string, pushed?: string) {
  const count = (...args: string[]) => git(['rev-list', '--count', '--ignore-missing', ...args]);
  const [all, unpushed] = await Promise.all([
    count(range),
    count(range, '--not', '--remotes', ...(pushed ? [pushed] : [])),
  ]);
  return all !== unpushed;
}

/** Why the last commit of `branch` may not be replaced, or null when it may. */
export async function whyNotAmend(repo: Repository, branch: string, tip: string, pushed?: string) {
  if (await isPushed(repo, `${tip}^..${tip}`, pushed)) return 'it has been pushed';
  const format = '--format=%(refname:lstrip=2)';
  const holders = lines(await repo.git(['for-each-ref', format, '--contains', tip, 'refs/heads']));
  const other = holders.find((name) => name !== branch);
  return other ? `${other} has it too` : null;
}
