// The port to a forge. An implementation only translates these calls into its API: what to write,
// and whether it has been written already, is decided in text/ and writes/.
import type { Environment } from '../domain/environment.js';
import type { ForgeChoice, ForgeSpec, IssueRef, RepoName } from '../domain/forge/forge.js';
import type { Allowance, Fit, Job, MergeMethod, Review } from '../domain/pulls/facts.js';
import type { RunSpec } from '../domain/run/spec.js';

/** An issue or a pull request, before its URL is known. */
export type Item = Omit<IssueRef, 'url'>;

/** Text that somebody wrote on the forge. */
export interface Post {
  author: string;
  /** Such as `member`, or `none` for a stranger. Null when the forge does not say. */
  association: string | null;
  body: string;
}

export interface Comment extends Post {
  id: number;
  url: string;
}

export type LinkKind = 'subIssues' | 'blockers';

export interface Issue extends Post {
  ref: IssueRef;
  /** Unique across repositories. */
  id: number;
  title: string;
  open: boolean;
  isPull: boolean;
  labels: string[];
  parent: Item | null;
  /** False when the forge has said that there are none, which saves a request. */
  has: Record<'comments' | LinkKind, boolean>;
}

export interface Pull extends Post {
  ref: IssueRef;
  title: string;
  open: boolean;
  fromFork: boolean;
  head: { branch: string; commit: string };
  base: { branch: string; commit: string };
}

/** A pull request with what only a read of it alone gives. */
export interface PullState extends Pull {
  draft: boolean;
  /** The commit that its merge put on the base. Null until it is merged. */
  mergedAs: string | null;
  fit: Fit;
  /** The repository that has its branch. Null when that fork was deleted. */
  headRepo: RepoName | null;
}

export interface Thread {
  /** The id of its first comment. */
  id: number;
  path: string;
  line: number | null;
  outdated: boolean;
  posts: Post[];
  /** How many later posts were not read. */
  more: number;
}

/** The branch that a pull request comes from, which may be in a fork. */
export type Head = { owner: string | null; repo?: string; branch: string };
type IssueFilter = { state: 'open' | 'all'; label?: string; since?: string };
export type Content = { title: string; body: string };

/**
 * Lists are complete, and the oldest come first. A call that fails throws a ForgeError. A write that
 * got no answer is never sent again, because it may have been made.
 */
export interface ForgeApi {
  readIssue(item: Item): Promise<Issue>;
  /** Without pull requests. */
  listIssues(repo: RepoName, filter: IssueFilter): Promise<Issue[]>;
  createIssue(repo: RepoName, content: Content): Promise<Issue>;
  /** Sent at once, never queued: the caller has just read the body that this replaces. */
  editIssue(item: Item, body: string): Promise<void>;
  /** Undefined on a server that has no links of this kind. */
  listLinks(item: Item, kind: LinkKind): Promise<Issue[] | undefined>;
  addLink(item: Item, kind: LinkKind, target: Issue): Promise<void>;

  listComments(item: Item, since?: string): Promise<Comment[]>;
  addComment(item: Item, body: string): Promise<Comment>;
  editComment(item: Item, id: number, body: string): Promise<void>;

  readPull(item: Item): Promise<Pull>;
  /** It may leave out those that were closed before `since`. */
  listPulls(repo: RepoName, head: Head, state: 'open' | 'all', since?: string): Promise<Pull[]>;
  createDraft(repo: RepoName, draft: Content & { head: Head; base: string }): Promise<IssueRef>;
  unresolvedThreads(pull: Item): Promise<Thread[]>;
  hasBranch(repo: RepoName, branch: string): Promise<boolean>;
  defaultBranch(repo: RepoName): Promise<string>;
}

/**
 * The calls that a pull request's watcher needs, under the same rules. A forge leaves out the
 * optional ones that it lacks, and the watcher does without.
 */
export interface WatchApi {
  /** This, `listJobs`, `listReviews` and `branchTip` are polled: conditional, where the forge can. */
  readPullState(pull: Item): Promise<PullState>;
  /** The latest result of each job. */
  listJobs(repo: RepoName, commit: string): Promise<Job[]>;
  /** Without those that are still drafts. */
  listReviews(pull: Item): Promise<Review[]>;
  /** Undefined when there is no such branch. */
  branchTip(repo: RepoName, branch: string): Promise<string | undefined>;
  /** False for a name that the forge does not know. */
  hasWriteAccess(repo: RepoName, login: string): Promise<boolean>;

  /** Sent at once, as `editIssue` is. */
  editPull(pull: Item, body: string): Promise<void>;
  /** Does nothing to one that is no draft. */
  markReady(pull: Item): Promise<void>;
  /** Refused for good unless the head is `commit`. With no `method`, one that the repository allows. */
  merge(pull: Item, commit: string, method?: MergeMethod): Promise<void>;

  /** The end of the log, or undefined if the forge has none. It never follows the job's `url`. */
  readLog?(repo: RepoName, job: Job): Promise<string | undefined>;
  /** For a job that is `rerunnable`. */
  rerunJob?(repo: RepoName, job: Job): Promise<void>;
  /** Without it, the threads of a review are answered in one comment. */
  replyInThread?(pull: Item, thread: number, body: string): Promise<void>;
  /** On a forge where a merge that is cut short leaves its issues open, closes those. */
  finishMerge?(pull: Item): Promise<void>;
  /** As the last answer gave it, on a forge that limits requests. Makes no request. */
  allowance?(): Allowance | undefined;
}

/** One kind of forge. It is loaded with every run, so its API's client is imported in `connect`. */
export interface ForgeProvider {
  /** For messages: its name, the setting that holds its address, and how to give it a token. */
  name: string;
  addressSetting: string;
  tokenHint: string;
  capabilities: {
    /** Whether a token is needed to read review threads, even in a public repository. */
    threadsNeedToken: boolean;
    /** Whether an issue cannot be closed while one that blocks it is open. */
    blockersHoldOpen: boolean;
    /** Whether it also says `conflicts` while it is still trying a merge. */
    reportsFalseConflicts: boolean;
    /** The paths of a template for pull requests, in order of precedence. */
    templates: RegExp[];
    /** The word before the number in a pull request's URL. */
    pullPath: string;
    /** The user name with which git sends the token. */
    gitUser: string;
  };
  /** Where its remotes and pages are: a host, or a whole address. Throws an InputError if not valid. */
  host(env: Environment, choice: ForgeChoice): string;
  /** The path from the owner on, if a remote's or a page's URL leads to the forge at `host`. */
  pathOn(host: string, url: URL): string | undefined;
  /** Whether git may send the token to this URL. */
  takesToken(host: string, url: URL): boolean;
  /** Makes no request. */
  connect(env: Environment, choice: ForgeChoice, signal?: AbortSignal): Promise<Forge>;
}

export interface Forge extends ForgeApi, WatchApi {
  provider: ForgeProvider;
  host: string;
  token: string | undefined;
}

export type ConnectedRun = { forge: Forge; spec: RunSpec; forgeSpec: ForgeSpec };
