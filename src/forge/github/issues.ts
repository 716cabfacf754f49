// Reading issues.
import type { IssueRef, RepoName } from '../../domain/forge/forge.js';
import { repoNamed } from './address.js';
import { type GitHub, PAGE } from './client.js';
import { isQuintets } from '../writes/marks.js';
import { unlessMissing } from './errors.js';

type Item = Omit<IssueRef, 'url'>;

/** Something that somebody wrote. */
export interface Remark {
  author: string;
  /** Such as `member`, or `none` for a stranger. */
  standing: string | null;
  body: string;
}

export interface Issue extends Remark {
  ref: IssueRef;
  id: number;
  title: string;
  open: boolean;
  isPull: boolean;
  labels: string[];
  /** The API's addresses of it and of its parent. */
  address: string;
  parent: string | null;
  /** False when GitHub has said that there are none, which spares a request. */
  has: Record<'comments' | 'subIssues' | 'blockers', boolean>;
}

interface Written {
  user: { login: string } | null;
  author_association?: string;
  body?: string | null;
}

interface Payload extends Written {
  id: number | bigint;
  number: number;
  title: string;
  state: string;
  url: string;
  html_url: string;
  repository_url: string;
  comments: number;
  labels: (string | { name?: string })[];
  pull_request?: unknown;
  parent_issue_url?: string | null;
  sub_issues_summary?: { total: number };
  issue_dependencies_summary?: { total_blocked_by: number };
}

export const at = ({ owner, repo, number }: Item) => ({ owner, repo, issue_number: number });

export function remarkOf({ user, author_association, body }: Written): Remark {
  const standing = author_association?.toLowerCase() ?? null;
  return { author: user?.login ?? 'ghost', standing, body: body ?? '' };
}

export function issueOf(data: Payload, { owner, repo }: RepoName): Issue {
  // It may be of another repository than was asked: a sub-issue can be, and an issue can move.
  const home = repoNamed(data.repository_url.replace(/^.*?\/repos\//, '')) ?? { owner, repo };
  return {
    ...remarkOf(data),
    ref: { ...home, number: data.number, url: data.html_url },
    id: Number(data.id),
    title: data.title,
    open: data.state === 'open',
    isPull: Boolean(data.pull_request),
    labels: data.labels.flatMap((label) =>
      typeof label === 'string' ? label : (label.name ?? []),
    ),
    address: data.url,
    parent: data.parent_issue_url ?? null,
    has: {
      comments: data.comments > 0,
      subIssues: data.sub_issues_summary?.total !== 0,
      blockers: data.issue_dependencies_summary?.total_blocked_by !== 0,
    },
  };
}

export async function readIssue({ api }: GitHub, item: Item): Promise<Issue> {
  const { data } = await api.request('GET /repos/{owner}/{repo}/issues/{issue_number}', at(item));
  return issueOf(data, item);
}

/** What people have said, the oldest first. */
export async function readComments({ api }: GitHub, item: Item): Promise<Remark[]> {
  const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}/comments';
  const comments = await api.paginate(route, { ...at(item), ...PAGE });
  return comments.map(remarkOf).filter(({ body }) => !isQuintets(body));
}

/** Undefined on a GitHub that has no such links. */
export async function readLinked(
  { api }: GitHub,
  item: Item,
  link: 'sub_issues' | 'dependencies/blocked_by',
): Promise<Issue[] | undefined> {
  const route = `GET /repos/{owner}/{repo}/issues/{issue_number}/${link}` as const;
  const linked = await unlessMissing(api.paginate(route, { ...at(item), ...PAGE }));
  return linked?.map((data) => issueOf(data, item));
}

/** Issues, without pull requests, the oldest first. */
export async function listIssues(
  { api }: GitHub,
  { owner, repo }: RepoName,
  filter: { state: 'open' | 'all'; labels?: string; since?: string },
): Promise<Issue[]> {
  const query = { owner, repo, ...filter, ...PAGE, sort: 'created', direction: 'asc' } as const;
  const listed = await api.paginate('GET /repos/{owner}/{repo}/issues', query);
  return listed.map((data) => issueOf(data, query)).filter(({ isPull }) => !isPull);
}
