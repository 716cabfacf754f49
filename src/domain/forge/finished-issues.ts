import type { IssueRef } from './forge.js';
import { accountOf } from '../run/result.js';
import type { RunSpec } from '../run/spec.js';
import type { RunState } from '../run/state.js';

/**
 * The issues that a run's commit completes: its own first, and those below it at any depth. An issue
 * with a part that was dropped, blocked, planned away or never read is not among them.
 */
export function finishedIssues({ github }: RunSpec, state: RunState): IssueRef[] {
  const below = (state.team?.members ?? []).flatMap(({ commit, offer }) =>
    commit ? (offer?.finished ?? []) : [],
  );
  const ticket = github?.ticket;
  const { dropped = [], blocked = [] } = accountOf(state) ?? {};
  const isWhole =
    ticket &&
    !ticket.partsElsewhere &&
    dropped.length + blocked.length === 0 &&
    Object.values(ticket.parts).every(({ issue }) => below.some(({ url }) => url === issue.url));
  return isWhole ? [ticket.issue, ...below] : below;
}
