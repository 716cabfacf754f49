// Gives each approved sub-issue an issue of its own. Every step looks first, so any can be repeated.
import {
  type IssueRef,
  referenceTo,
  type RepoName,
  type Ticket,
} from '../../domain/forge/forge.js';
import type { SubIssue } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { addedConditions } from '../../domain/gates/stop-condition.js';
import { someOf } from '../../domain/text.js';
import type { GitHub } from '../github/client.js';
import { at, type Issue, issueOf, listIssues, readIssue, readLinked } from '../github/issues.js';
import { inline, list, page, quote } from '../text/markdown.js';
import { bears, marked, markOf } from './marks.js';
import { GitHubError } from '../github/errors.js';

const INVALID = 422;

export function subIssueBody(runId: string, subIssue: SubIssue, parent?: IssueRef | null): string {
  const boxes = addedConditions([], subIssue.stopConditions).map(
    ({ id, text }) => `- [ ] ${inline(text, LIMITS.conditionChars)} <!-- ${id} -->`,
  );
  return page(
    `Planned by Quintet as \`${subIssue.key}\` of the run \`${runId}\`.`,
    // GitHub shows this on the parent, even when that can take no more sub-issues.
    parent && `Part of ${referenceTo(parent)}.`,
    subIssue.body && quote(subIssue.body),
    list('Acceptance', subIssue.acceptance),
    list('Owns', subIssue.owns),
    list('Starts once a person confirms', subIssue.startConditions),
    boxes.length > 0 && `## Stop conditions\n\n${boxes.join('\n')}`,
  );
}

/**
 * Adds the links that are missing. A GitHub that has no such links gets none. It limits their number
 * and depth, and no retry mends that, so the result is a warning about those that it would not take.
 */
async function link(
  github: GitHub,
  from: IssueRef,
  kind: 'sub_issues' | 'dependencies/blocked_by',
  targets: Issue[],
): Promise<string | undefined> {
  const linked = targets.length > 0 && (await readLinked(github, from, kind));
  if (!linked) return undefined;
  const route: string = `POST /repos/{owner}/{repo}/issues/{issue_number}/${kind}`;
  const field = kind === 'sub_issues' ? 'sub_issue_id' : 'issue_id';
  const missing = targets.filter((target) => !linked.some((each) => each.id === target.id));
  for (const [index, { id }] of missing.entries()) {
    try {
      await github.api.request(route, { ...at(from), [field]: id });
    } catch (error) {
      if (!(error instanceof GitHubError && error.status === INVALID)) throw error;
      const left = someOf(missing.slice(index).map(({ ref }) => referenceTo(ref)));
      const as = kind === 'sub_issues' ? 'sub-issues' : 'blockers';
      return `Not linked as ${as} of ${referenceTo(from)}: ${left}. ${error.message}`;
    }
  }
  return undefined;
}

export interface Wanted {
  repo: RepoName;
  parent: IssueRef | null;
  subIssues: SubIssue[];
  /** Those that have an issue already, by key. */
  existing: Record<string, IssueRef>;
}

export async function createSubIssues(
  github: GitHub,
  spec: RunSpec,
  { repo: { owner, repo }, parent, subIssues, existing }: Wanted,
): Promise<Record<string, Ticket>> {
  const { since } = markOf(spec, '');
  const recent = await listIssues(github, { owner, repo }, { state: 'all', since });
  const made = new Map<string, Issue>();
  const tickets: Record<string, Ticket> = {};
  for (const subIssue of subIssues) {
    const mark = markOf(spec, `sub-issue/${subIssue.key}`);
    const create = async () => {
      const body = marked(mark, subIssueBody(spec.id, subIssue, parent));
      const fields = { owner, repo, title: inline(subIssue.title, 200), body };
      return issueOf(
        (await github.api.request('POST /repos/{owner}/{repo}/issues', fields)).data,
        fields,
      );
    };
    const issue = recent.find(bears(mark)) ?? (await create());
    made.set(subIssue.key, issue);
    const conditions = addedConditions([], subIssue.stopConditions);
    tickets[subIssue.key] = { issue: issue.ref, conditions, parts: {} };
  }

  let unlinked = parent && (await link(github, parent, 'sub_issues', [...made.values()]));
  for (const { key, after } of subIssues) {
    const blockers: Issue[] = [];
    for (const other of after) {
      const earlier = Object.hasOwn(existing, other) ? existing[other] : undefined;
      const blocker = made.get(other) ?? (earlier && (await readIssue(github, earlier)));
      if (blocker) blockers.push(blocker);
    }
    const own = made.get(key);
    const unblocked = own && (await link(github, own.ref, 'dependencies/blocked_by', blockers));
    // The parent's warning travels with the first ticket.
    const [ticket, warning] = [tickets[key], [unlinked, unblocked].filter(Boolean).join('\n')];
    if (ticket && warning) ticket.warning = warning;
    unlinked = undefined;
  }
  return tickets;
}
