// What makes a run a follow-up: it goes on with the branch that an earlier run has finished.
import type { CheckVerdict } from '../verdicts/verification.js';

export interface Follows {
  /** The run that it was asked of. */
  id: string;
  /** The run that made the branch. */
  first: string;
  /** Every run that came to the branch before it, the oldest first. */
  after: string[];
  /** Whether a person wrote the request. One that a model wrote waits at a plan gate. */
  byPerson: boolean;
  /** Folds the change into the branch's last commit. */
  amend?: boolean;
  /** That commit, when the follow-up was asked for. */
  tip?: string;
  /** The commit that the first run pushed. */
  pushed?: string;
  /** It puts another attempt in the place of the one that the branch has. */
  takes?: true;
  /** Present when the branch is to be made again on top of `spec.base`. */
  resolves?: Resolves;
  /**
   * Present when the branch is a pull request's, on the forge. `for` is what a watcher has started it
   * for, and `merges` a commit of the base to merge in.
   */
  pull?: { for?: 'reviews' | 'ci' | 'sync'; merges?: string };
}

export interface Resolves {
  /** The branch whose work it takes. It has another of its own if that one must not be rewritten. */
  branch: string;
  /** Where that work began. */
  base: string;
  /** What failed after a rebase with no conflict. */
  checks: CheckVerdict[];
}

/** The branch as a follow-up found it. */
export interface OnBranch {
  tip: { commit: string; tree: string };
  /** The parent of the commit that the follow-up makes. */
  parent: { commit: string; tree: string };
  /** Its second parent. */
  merges?: string;
  /** The branch is a pull request's, where it may turn out that nothing has to change. */
  ofPull?: true;
  /** Whether that commit takes the place of the tip alone. */
  amends?: boolean;
  /** The messages of the commits that it replaces. */
  replaces: string[];
  /** Those who wrote them, apart from the person. */
  coAuthors: string[];
  /** The messages of the new base's commits that touch the same files. */
  theirs: string[];
  /** Whether the work checkout has the branch's files. */
  taken?: true;
}

/** Each follow-up has the next id, so the runs of a branch are found with no search. */
const followUpId = (first: string, number: number) => `${first}-f${number}`;

/**
 * The runs of a branch, the oldest first, and the id for the next. `find` gives `used` for an id
 * that the server has forgotten.
 */
export async function runsOnBranch<Run extends { first?: string }>(
  first: string,
  find: (id: string) => Promise<Run | 'used' | undefined>,
): Promise<{ runs: Run[]; nextId: string }> {
  const own = await find(first);
  const runs = own && own !== 'used' ? [own] : [];
  for (let number = 1; ; number++) {
    const found = await find(followUpId(first, number));
    if (!found) return { runs, nextId: followUpId(first, number) };
    // A person may have given this id to another run.
    if (found !== 'used' && found.first === first) runs.push(found);
  }
}

/** One that was cancelled and resumed may finish after those with later ids. */
export function lastToFinish<Run extends { state: string; endedAt?: string }>(
  runs: Run[],
): Run | undefined {
  const endOf = ({ endedAt }: Run) => (endedAt ? Date.parse(endedAt) : Number.MAX_SAFE_INTEGER);
  const done = runs.filter(({ state }) => state === 'done');
  return done.toSorted((a, b) => endOf(a) - endOf(b)).at(-1);
}
