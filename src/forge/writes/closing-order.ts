import { type IssueRef, referenceTo } from '../../domain/forge/forge.js';
import type { Forge } from '../forge.js';

/** A merge closes issues in the order in which they are named, so each comes after its blockers. */
export async function inClosingOrder(forge: Forge, issues: IssueRef[]): Promise<IssueRef[]> {
  if (!forge.provider.capabilities.blockersHoldOpen || issues.length < 2) return issues;
  const unplaced = new Map(issues.map((issue) => [referenceTo(issue).toLowerCase(), issue]));
  const ordered: IssueRef[] = [];
  async function place(ref: IssueRef): Promise<void> {
    const name = referenceTo(ref).toLowerCase();
    const issue = unplaced.get(name);
    if (!issue) return;
    unplaced.delete(name);
    for (const blocker of (await forge.listLinks(issue, 'blockers')) ?? []) {
      await place(blocker.ref);
    }
    ordered.push(issue);
  }
  for (const issue of issues) await place(issue);
  return ordered;
}
