// Gitea's JSON, as far as it is used, and the port's values from it.
import { type RepoName, sameRepo } from '../../domain/forge/forge.js';
import type { Comment, Issue, Post, Pull } from '../forge.js';

export interface UserJson {
  id: number;
  login: string;
}

export interface PostJson {
  id: number;
  html_url: string;
  body: string | null;
  user: UserJson | null;
  /** For what was migrated from another forge, whose `user` is whoever migrated it. */
  original_author?: string;
}

interface ItemJson extends PostJson {
  number: number;
  title: string;
  state: string;
}

export interface IssueJson extends ItemJson {
  comments: number;
  labels: { name: string }[] | null;
  pull_request: object | null;
  repository: { owner: string; name: string } | null;
}

export interface RepoJson {
  name: string;
  owner: UserJson;
  default_branch: string;
  default_merge_style: string;
  allow_merge_commits: boolean;
  allow_squash_merge: boolean;
  allow_rebase: boolean;
  allow_rebase_explicit: boolean;
  allow_fast_forward_only_merge?: boolean;
}

/** `ref` turns into `refs/pull/N/head` when the branch is deleted, and `label` stays its name. */
type EndJson = { label: string; sha: string; repo: RepoJson | null };

export interface PullJson extends ItemJson {
  head: EndJson;
  base: EndJson;
  merge_base: string;
  updated_at: string;
  draft: boolean;
  mergeable: boolean;
  merged: boolean;
  merge_commit_sha: string | null;
}

export function postOf({ user, original_author, body }: PostJson): Post {
  const author = original_author ? `${original_author} (migrated)` : (user?.login ?? 'ghost');
  return { author, association: null, body: body ?? '' };
}

export function commentOf(data: PostJson): Comment {
  return { ...postOf(data), id: data.id, url: data.html_url };
}

function itemOf(data: ItemJson, { owner, repo }: RepoName) {
  const ref = { owner, repo, number: data.number, url: data.html_url };
  return { ...postOf(data), ref, title: data.title, open: data.state === 'open' };
}

export function issueOf(data: IssueJson, asked: RepoName): Issue {
  const { repository } = data;
  return {
    // A blocker may be in another repository.
    ...itemOf(data, repository ? { owner: repository.owner, repo: repository.name } : asked),
    id: data.id,
    isPull: Boolean(data.pull_request),
    labels: data.labels?.map(({ name }) => name) ?? [],
    parent: null,
    has: { comments: data.comments > 0, subIssues: false, blockers: true },
  };
}

/** Null for a fork that was deleted. */
export const repoOf = ({ repo }: EndJson): RepoName | null =>
  repo && { owner: repo.owner.login, repo: repo.name };

/** A draft is a pull request whose title starts so. Gitea knows both unless it is told otherwise. */
export const asDraft = (title: string) => `WIP: ${title}`;
export const asReady = (title: string) => title.replace(/^(\s*(WIP:|\[WIP\]))+\s*/i, '');

export function pullOf(data: PullJson, repo: RepoName): Pull {
  const { head, base } = data;
  return {
    ...itemOf(data, repo),
    title: asReady(data.title),
    fromFork: !sameRepo(repoOf(base) ?? repo, repoOf(head)),
    head: { branch: head.label, commit: head.sha },
    base: { branch: base.label, commit: base.sha },
  };
}
