// Gives each approved sub-issue an issue of its own. Every step looks first, so any can be repeated.
import { type IssueRef, referenceTo, type Ticket } from '../../domain/forge/forge.js';
import type { SubIssue } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import { known } from '../../domain/errors.js';
import { addedConditions } from '../../domain/gates/stop-condition.js';
import { someOf } from '../../domain/text.js';
import { ForgeError } from '../errors.js';
import type { ConnectedRun, Forge, Issue, LinkKind } from '../forge.js';
import { inline, list, page, quote } from '../text/markdown.js';
import { hasMark, marked, markOf } from './marks.js';

export function subIssueBody(runId: string, subIssue: SubIssue, parent?: IssueRef | null): string {
  const boxes = addedConditions([], subIssue.stopConditions).map(
    ({ id, text }) => `- [ ] ${inline(text, LIMITS.conditionChars)} <!-- ${id} -->`,
  );
  return page(
    `Planned by Quintet as \`${subIssue.key}\` of the run \`${runId}\`.`,
    // The forge shows this on the parent, even when that can take no more sub-issues.
    parent && `Part of ${referenceTo(parent)}.`,
    subIssue.body && quote(subIssue.body),
    list('Acceptance', subIssue.acceptance),
    list('Owns', subIssue.owns),
    list('Starts once a person confirms', subIssue.startConditions),
    boxes.length > 0 && `## Stop conditions\n\n${boxes.join('\n')}`,
  );
}

/**
 * Adds the links that are missing, if the forge has such links. It may limit their number and depth,
 * which no retry changes, so the result is a warning about those that it refused.
 */
async function link(forge: Forge, from: IssueRef, kind: LinkKind, targets: Issue[]) {
  const linked = targets.length > 0 && (await forge.listLinks(from, kind));
  if (!linked) return undefined;
  const missing = targets.filter((target) => !linked.some((each) => each.id === target.id));
  for (const [index, target] of missing.entries()) {
    try {
      await forge.addLink(from, kind, target);
    } catch (error) {
      if (!(error instanceof ForgeError && error.reason === 'invalid')) throw error;
      const left = someOf(missing.slice(index).map(({ ref }) => referenceTo(ref)));
      const as = kind === 'subIssues' ? 'sub-issues' : 'blockers';
      return `Not linked as ${as} of ${referenceTo(from)}: ${left}. ${error.message}`;
    }
  }
  return undefined;
}

export interface SubIssuesToFile {
  subIssues: SubIssue[];
  /** Those that have an issue already, by key. */
  existing: Record<string, IssueRef>;
}

export async function createSubIssues(
  { forge, spec, forgeSpec }: ConnectedRun,
  { subIssues, existing }: SubIssuesToFile,
): Promise<Record<string, Ticket>> {
  const parent = forgeSpec.ticket?.issue ?? null;
  const repo = parent ?? known(forgeSpec.origin, 'repository');
  const { since } = markOf(spec, '');
  const recent = await forge.listIssues(repo, { state: 'all', since });
  const made = new Map<string, Issue>();
  const tickets: Record<string, Ticket> = {};
  for (const subIssue of subIssues) {
    const mark = markOf(spec, `sub-issue/${subIssue.key}`);
    const title = inline(subIssue.title, 200);
    const body = marked(mark, subIssueBody(spec.id, subIssue, parent));
    const issue = recent.find(hasMark(mark)) ?? (await forge.createIssue(repo, { title, body }));
    made.set(subIssue.key, issue);
    const conditions = addedConditions([], subIssue.stopConditions);
    tickets[subIssue.key] = { issue: issue.ref, conditions, parts: {} };
  }

  let unlinked = parent && (await link(forge, parent, 'subIssues', [...made.values()]));
  for (const { key, after } of subIssues) {
    const blockers: Issue[] = [];
    for (const other of after) {
      const earlier = Object.hasOwn(existing, other) ? existing[other] : undefined;
      const blocker = made.get(other) ?? (earlier && (await forge.readIssue(earlier)));
      if (blocker) blockers.push(blocker);
    }
    const own = made.get(key);
    const unblocked = own && (await link(forge, own.ref, 'blockers', blockers));
    // The parent's warning is returned with the first ticket.
    const [ticket, warning] = [tickets[key], [unlinked, unblocked].filter(Boolean).join('\n')];
    if (ticket && warning) ticket.warning = warning;
    unlinked = undefined;
  }
  return tickets;
}
