// What a forge says of a pull request after it has opened: its CI, its reviews, and whether it fits.

/** The latest result of one job of CI on one commit: a commit status, or a check run. */
export interface Job {
  /** Each run of a job has another id, so a rerun's result can be told from the first one. */
  id: string;
  name: string;
  /** A job that was skipped has `passed`, and one that was cancelled has `failed`. */
  state: 'pending' | 'passed' | 'failed';
  description: string;
  url: string | null;
  /** Whether the forge itself ran it, and so can run it again. */
  rerunnable: boolean;
}

export interface ReviewComment {
  id: number;
  /** The id of the first comment of its thread. */
  thread: number;
  path: string;
  line: number | null;
  body: string;
  url: string;
}

/** A submitted review. A reply in a thread is a review too, with one comment and no body. */
export interface Review {
  id: number;
  author: string;
  byBot: boolean;
  verdict: 'approved' | 'changes' | 'commented' | 'dismissed';
  /** The head that was reviewed. */
  commit: string | null;
  body: string;
  url: string;
  comments: ReviewComment[];
}

/**
 * How a pull request fits its base. `behind`: the forge requires the base's tip in it. `unknown`:
 * the forge has not worked it out yet.
 */
export type Fit = 'fits' | 'conflicts' | 'behind' | 'unknown';

export const MERGE_METHODS = ['merge', 'squash', 'rebase'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

/** What is left of a token's requests until `resetAt`, in milliseconds since 1970. */
export interface Allowance {
  limit: number;
  remaining: number;
  resetAt: number;
}
