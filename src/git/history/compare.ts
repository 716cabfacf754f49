// What a branch would bring to its target.
import type { Checkpoint } from '../../domain/run/spec.js';
import { entries, lines } from '../git.js';
import { QUINTET_IDENTITY, type Repository } from '../repository.js';
import { forkOf, listCommits } from './commits.js';
import { mergeFrom, UNDATED } from './merge.js';

export interface Comparison {
  /** The branch's own commits come after this one. */
  fork: string;
  /** The target with the branch's change. */
  tree: string;
  conflicts: string[];
  /** The target has the change already, by a merge, a squash or cherry-picks. */
  contained: boolean;
}

/** The target may have edited the same lines since, which makes a conflict of its own copy. */
async function wasCopied({ git }: Repository, fork: string, head: Checkpoint, tip: string) {
  const squash = ['commit-tree', '--no-gpg-sign', '-p', fork, '-m', 'Squashed', head.tree];
  const env = { ...QUINTET_IDENTITY, ...UNDATED };
  for (const commit of [await git(squash, { env }), head.commit]) {
    const marks = lines(await git(['cherry', tip, commit, fork]));
    if (marks.length > 0 && marks.every((line) => line.startsWith('-'))) return true;
  }
  return false;
}

const MOST_LOOKED_AT = 20;

/**
 * The commit after which a branch has what the target lacks. The target may have copies of its first
 * commits, and a later one that takes back a part of those must not look like no change.
 */
export async function unlandedSince(
  repo: Repository,
  run: { first: string; base: string },
  head: string,
  tip: Checkpoint,
): Promise<string> {
  const fork = await forkOf(repo, run, head, tip.commit);
  if (fork === head || fork === tip.commit) return fork;
  const own = await listCommits(repo, '--first-parent', `-${MOST_LOOKED_AT}`, `${fork}..${head}`);
  for (const earlier of own.slice(0, -1).reverse()) {
    const { tree, conflicts } = await mergeFrom(repo, fork, tip.commit, earlier.commit);
    const isThere =
      conflicts.length > 0 ? await wasCopied(repo, fork, earlier, tip.commit) : tree === tip.tree;
    if (isThere) return earlier.commit;
  }
  return fork;
}

export async function compareBranches(
  repo: Repository,
  run: { first: string; base: string },
  head: Checkpoint,
  tip: Checkpoint,
): Promise<Comparison> {
  const fork = await unlandedSince(repo, run, head.commit, tip);
  const merge = async () => {
    if (fork === head.commit) return { tree: tip.tree, conflicts: [] };
    if (fork === tip.commit) return { tree: head.tree, conflicts: [] };
    return mergeFrom(repo, fork, tip.commit, head.commit);
  };
  const { tree, conflicts } = await merge();
  const contained =
    conflicts.length > 0 ? await wasCopied(repo, fork, head, tip.commit) : tree === tip.tree;
  return { fork, tree, conflicts, contained };
}

const MARKER = '^(<{7,}|>{7,}) ';

/** The files that have more conflict markers in `to` than in `from`. */
export async function newMarkers({ git }: Repository, from: string, to: string): Promise<string[]> {
  const suspects = entries(
    await git(['diff-tree', '-r', '-z', '-M', '--text', '--name-only', `-G${MARKER}`, from, to]),
  );
  const count = async (tree: string, file: string) => {
    const text = await git(['cat-file', 'blob', `${tree}:${file}`], { allow: [128] });
    return text.match(new RegExp(MARKER, 'gm'))?.length ?? 0;
  };
  const found = [];
  for (const file of suspects) {
    if ((await count(to, file)) > (await count(from, file))) found.push(file);
  }
  return found;
}
