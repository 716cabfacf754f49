// What the stand-in holds, and what each call does to it.
import { git } from '../support/repo.js';
import { instanceOf, type Json } from './description.js';

export interface Reply {
  status: number;
  body: Json;
  headers?: Record<string, string>;
}

export interface Comment {
  id: number;
  body: string;
  by: string;
}

export interface Review {
  id: number;
  by: string;
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED' | 'PENDING';
  commit: string;
  body: string;
  comments: { id: number; thread: number; path: string; line: number; body: string }[];
}

/** A commit status; or, with a `log`, a job of GitHub Actions. */
export interface CiResult {
  id: number;
  commit: string;
  name: string;
  state: 'pending' | 'success' | 'failure';
  description: string;
  log?: string;
}

export interface Issue {
  number: number;
  title: string;
  body: string | null;
  state: 'open' | 'closed';
  labels: string[];
  comments: Comment[];
  subIssues: Issue[];
  blockedBy: Issue[];
  /** Another repository than acme/app, as a sub-issue's may be. */
  repo?: string;
  pull?: {
    head: string;
    base: string;
    draft?: boolean;
    fork?: string;
    threads?: { path: string; isResolved: boolean; says: string[] }[];
    reviews?: Review[];
    /** The threads of those reviews that are resolved. */
    resolved?: number[];
    /** The head that was merged, and the commit that this made. */
    merged?: { head: string; as: string };
  };
}

export const NOT_FOUND: Reply = { status: 404, body: { message: 'Not Found' } };
/** An id is not a number, and a caller that confuses them should fail. */
const ID_OFFSET = 9000;
const MOST_SUB_ISSUES = 100;

export class Site {
  readonly issues: Issue[] = [];
  /** The fork that new branches are in, and whether the token may let maintainers push there. */
  fork?: { name: string; tokenMayShare: boolean };
  readonly results: CiResult[] = [];
  /** Who has write access. */
  readonly writers = ['tester', 'maintainer', 'critic'];
  /** Whether a branch must have its base's tip to be merged. */
  requiresUpToDate = false;
  private lastComment = 0;
  private readonly answers = new Map<string, string | undefined>();

  constructor(
    readonly url: string,
    readonly bare: string,
  ) {}

  add(given: Partial<Issue> & { title: string }): Issue {
    const blank = { body: null, labels: [], comments: [], subIssues: [], blockedBy: [] };
    const issue: Issue = { number: this.issues.length + 1, state: 'open', ...blank, ...given };
    this.issues.push(issue);
    return issue;
  }

  comment(issue: Issue, body: string, by = 'visitor'): Comment {
    const comment = { id: ++this.lastComment, body, by };
    issue.comments.push(comment);
    return comment;
  }

  nextId(): number {
    return ++this.lastComment;
  }

  /** The tree of a merge of the two commits, or undefined if they conflict. */
  mergedTree(base: string, head: string): string | undefined {
    const args = ['merge-tree', '--write-tree', base, head];
    return this.asked(args)?.split('\n')[0];
  }

  hasInHistory(commit: string, ancestor: string): boolean {
    return this.asked(['merge-base', '--is-ancestor', ancestor, commit]) !== undefined;
  }

  /** What git says of commits never changes, so it is asked once. Undefined for a no. */
  private asked(args: string[]): string | undefined {
    const key = args.join(' ');
    if (!this.answers.has(key)) {
      try {
        this.answers.set(key, git(this.bare, ...args));
      } catch {
        this.answers.set(key, undefined);
      }
    }
    return this.answers.get(key);
  }

  get pulls(): Issue[] {
    return this.issues.filter(({ pull }) => pull);
  }

  pageOf({ number, pull }: Issue, comment?: Comment): string {
    const anchor = comment ? `#issuecomment-${comment.id}` : '';
    return `${this.url}/acme/app/${pull ? 'pull' : 'issues'}/${number}${anchor}`;
  }

  tipOf(branch: string): string {
    return git(this.bare, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  }
}

export const ok = (body: Json, status = 200): Reply => ({ status, body });
function invalid(message: string, field?: string): Reply {
  const errors = [{ code: 'custom', message, field }];
  return ok(
    { message: 'Validation Failed', errors, documentation_url: 'https://github.invalid/' },
    422,
  );
}

function issueJson(site: Site, issue: Issue): Json {
  const { number, title, body, state, labels, comments, pull } = issue;
  const home = `${site.url}/repos/${issue.repo ?? 'acme/app'}`;
  const parent = site.issues.find(({ subIssues }) => subIssues.includes(issue));
  return instanceOf('issue', {
    number,
    title,
    body,
    state,
    id: ID_OFFSET + number,
    comments: comments.length,
    labels: labels.map((name) => ({ name })),
    user: { login: 'reporter' },
    author_association: 'MEMBER',
    url: `${home}/issues/${number}`,
    html_url: site.pageOf(issue),
    repository_url: home,
    parent_issue_url: parent ? `${home}/issues/${parent.number}` : null,
    sub_issues_summary: { total: issue.subIssues.length },
    ...(pull && { pull_request: {} }),
  });
}

function commentJson(site: Site, issue: Issue, comment: Comment): Json {
  const { id, body, by } = comment;
  const author = { user: { login: by }, author_association: 'NONE' };
  return instanceOf('issue-comment', {
    id,
    body,
    html_url: site.pageOf(issue, comment),
    ...author,
  });
}

function mergeFields(site: Site, { pull }: Issue): object {
  const { head, base, merged } = pull!;
  if (merged) return { merged: true, merge_commit_sha: merged.as };
  const ends = [site.tipOf(base), site.tipOf(head)] as const;
  if (!site.mergedTree(...ends)) return { mergeable: false, mergeable_state: 'dirty' };
  const behind = site.requiresUpToDate && !site.hasInHistory(ends[1], ends[0]);
  return { mergeable: true, mergeable_state: behind ? 'behind' : 'clean' };
}

export function pullJson(site: Site, issue: Issue, schema = 'pull-request'): Json {
  const { number, title, body, state } = issue;
  const { head, base, draft = false, fork = 'acme', merged } = issue.pull!;
  const end = (ref: string, owner: string) => ({
    ref,
    sha: site.tipOf(ref),
    repo: { full_name: `${owner}/app` },
  });
  return instanceOf(schema, {
    number,
    title,
    body,
    state,
    draft,
    html_url: site.pageOf(issue),
    user: { login: 'contributor' },
    node_id: `PR_${number}`,
    head: { ...end(head, fork), ...(merged && { sha: merged.head }) },
    base: end(base, 'acme'),
    ...(schema === 'pull-request' && mergeFields(site, issue)),
  });
}

export type Handler = (site: Site, params: Record<string, string>, body: Json) => Reply;

export const onIssue =
  (handle: (site: Site, issue: Issue, body: Json) => Reply): Handler =>
  (site, params, body) => {
    const issue = site.issues[Number(params.issue_number ?? params.pull_number) - 1];
    return issue ? handle(site, issue, body) : NOT_FOUND;
  };

const listed = (kind: 'subIssues' | 'blockedBy') =>
  onIssue((site, issue) => ok(issue[kind].map((each) => issueJson(site, each))));

const linking = (kind: 'subIssues' | 'blockedBy', field: string) =>
  onIssue((site, issue, body) => {
    const other = site.issues[body[field] - ID_OFFSET - 1];
    if (!other || issue[kind].includes(other)) return invalid('no such issue, or linked already');
    if (kind === 'subIssues' && issue.subIssues.length >= MOST_SUB_ISSUES) {
      return invalid(`Parent cannot have more than ${MOST_SUB_ISSUES} sub-issues`);
    }
    issue[kind].push(other);
    return ok(issueJson(site, issue), 201);
  });

export const REPO = '/repos/{owner}/{repo}';
const ISSUE = `${REPO}/issues/{issue_number}`;

export const ROUTES: Record<string, Handler> = {
  [`GET ${REPO}`]: () =>
    ok(instanceOf('full-repository', { default_branch: 'main', allow_merge_commit: true })),
  [`GET ${REPO}/branches/{branch}`]: (site, { branch }) =>
    site.tipOf(branch!)
      ? ok(
          instanceOf('branch-with-protection', {
            name: branch,
            commit: { sha: site.tipOf(branch!) },
          }),
        )
      : NOT_FOUND,

  [`GET ${REPO}/issues`]: (site, { state = 'open', labels }) =>
    ok(
      site.issues
        .filter((issue) => state === 'all' || issue.state === state)
        .filter((issue) => !labels || issue.labels.includes(labels))
        .map((issue) => issueJson(site, issue)),
    ),
  [`POST ${REPO}/issues`]: (site, _, body) => ok(issueJson(site, site.add(body)), 201),
  [`GET ${ISSUE}`]: onIssue((site, issue) => ok(issueJson(site, issue))),
  [`PATCH ${ISSUE}`]: onIssue((site, issue, body) =>
    ok(issueJson(site, Object.assign(issue, body))),
  ),
  [`GET ${ISSUE}/sub_issues`]: listed('subIssues'),
  [`POST ${ISSUE}/sub_issues`]: linking('subIssues', 'sub_issue_id'),
  [`GET ${ISSUE}/dependencies/blocked_by`]: listed('blockedBy'),
  [`POST ${ISSUE}/dependencies/blocked_by`]: linking('blockedBy', 'issue_id'),

  [`GET ${ISSUE}/comments`]: onIssue((site, issue) =>
    ok(issue.comments.map((comment) => commentJson(site, issue, comment))),
  ),
  [`POST ${ISSUE}/comments`]: onIssue((site, issue, { body }) =>
    body.length > 65_536
      ? invalid('body is too long')
      : ok(commentJson(site, issue, site.comment(issue, body, 'tester')), 201),
  ),
  [`PATCH ${REPO}/issues/comments/{comment_id}`]: (site, params, body) => {
    for (const issue of site.issues) {
      const comment = issue.comments.find(({ id }) => id === Number(params.comment_id));
      if (comment) return ok(commentJson(site, issue, Object.assign(comment, body)));
    }
    return NOT_FOUND;
  },

  [`GET ${REPO}/pulls`]: (site, { state = 'open', head }) =>
    ok(
      site.pulls
        .filter((each) => state === 'all' || each.state === state)
        .filter(({ pull }) => head === `${pull!.fork ?? 'acme'}:${pull!.head}`)
        .map((each) => pullJson(site, each, 'pull-request-simple')),
    ),
  [`GET ${REPO}/pulls/{pull_number}`]: onIssue((site, issue) =>
    issue.pull ? ok(pullJson(site, issue)) : NOT_FOUND,
  ),
  [`POST ${REPO}/pulls`]: (site, _, { title, body, base, draft, ...rest }) => {
    const [fork, head] = rest.head.split(':');
    // The owner in `head` alone stands for acme/app itself.
    const from = rest.head_repo ?? `${fork}/app`;
    if (from !== (site.fork?.name ?? 'acme/app')) return invalid('no such branch', 'head');
    if (site.fork?.tokenMayShare === false && rest.maintainer_can_modify !== false) {
      return invalid("Fork collab can't be granted by someone without permission", 'fork_collab');
    }
    if (!site.tipOf(head) || !site.tipOf(base)) return invalid('no such branch');
    return ok(pullJson(site, site.add({ title, body, pull: { fork, head, base, draft } })), 201);
  },
};
