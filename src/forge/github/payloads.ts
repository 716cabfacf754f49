// GitHub's JSON as the port's values.
import type { components } from '@octokit/openapi-types';
import { type RepoName, sameRepo } from '../../domain/forge/forge.js';
import type { Fit } from '../../domain/pulls/facts.js';
import type { Comment, Issue, Post, Pull, PullState } from '../forge.js';

type Schemas = components['schemas'];
// Octokit's packages use two versions of the description, which differ in these unused fields.
type Unused = 'assignees' | 'requested_reviewers' | 'requested_teams';
type IssueJson = Omit<Schemas['issue'], Unused>;
type PullJson = Omit<Schemas['pull-request' | 'pull-request-simple'], Unused>;
type PostJson = {
  user: { login: string } | null;
  author_association?: string;
  body?: string | null;
};

export function postOf({ user, author_association, body }: PostJson): Post {
  const association = author_association?.toLowerCase() ?? null;
  return { author: user?.login ?? 'ghost', association, body: body ?? '' };
}

export function commentOf(data: Schemas['issue-comment']): Comment {
  return { ...postOf(data), id: Number(data.id), url: data.html_url };
}

function itemOf(data: IssueJson | PullJson, { owner, repo }: RepoName) {
  const ref = { owner, repo, number: data.number, url: data.html_url };
  return { ...postOf(data), ref, title: data.title, open: data.state === 'open' };
}

/** From `owner/repo`, or from an address in the API. */
function repoIn(text?: string | null): RepoName | null {
  const [owner, repo] = text?.replace(/^\w+:.*?\/repos\//, '').split('/') ?? [];
  return owner && repo ? { owner, repo } : null;
}

export function issueOf(data: IssueJson, asked: RepoName): Issue {
  const parentRepo = repoIn(data.parent_issue_url);
  return {
    // It may be in another repository than was asked: a sub-issue can be, and an issue can move.
    ...itemOf(data, repoIn(data.repository_url) ?? asked),
    id: Number(data.id),
    isPull: Boolean(data.pull_request),
    labels: data.labels.flatMap((each) => (typeof each === 'string' ? each : (each.name ?? []))),
    parent: parentRepo && {
      ...parentRepo,
      number: Number(data.parent_issue_url?.split('/').at(-1)),
    },
    has: {
      comments: data.comments > 0,
      subIssues: data.sub_issues_summary?.total !== 0,
      blockers: data.issue_dependencies_summary?.total_blocked_by !== 0,
    },
  };
}

export function pullOf(data: PullJson, repo: RepoName): Pull {
  const { head, base } = data;
  return {
    ...itemOf(data, repo),
    fromFork: !sameRepo(repo, repoIn(head.repo?.full_name)),
    head: { branch: head.ref, commit: head.sha },
    base: { branch: base.ref, commit: base.sha },
  };
}

function fitOf({ mergeable, mergeable_state }: Omit<Schemas['pull-request'], Unused>): Fit {
  if (mergeable === null) return 'unknown';
  if (!mergeable) return 'conflicts';
  return mergeable_state === 'behind' ? 'behind' : 'fits';
}

export function pullStateOf(
  data: Omit<Schemas['pull-request'], Unused>,
  repo: RepoName,
): PullState {
  return {
    ...pullOf(data, repo),
    draft: data.draft ?? false,
    // Before the merge, that field holds a trial merge.
    mergedAs: data.merged ? (data.merge_commit_sha ?? data.head.sha) : null,
    fit: fitOf(data),
    headRepo: repoIn(data.head.repo?.full_name),
  };
}
