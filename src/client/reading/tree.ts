// Joins the statuses of a lead and its sub-issues, each of which publishes only its own.
import { hasEnded, ownAttempts, type RunStatus, treeOf } from '../../domain/run/status.js';

/** Gives a sub-issue's or an attempt's own status, if it has started. */
export type Lookup = (id: string, child: { state: string }) => Promise<RunStatus | undefined>;

export async function withChildren(lead: RunStatus, lookUp: Lookup): Promise<RunStatus> {
  const found = await Promise.all(
    lead.subIssues.map(async (subIssue) => {
      const child = await lookUp(`${lead.id}.${subIssue.key}`, subIssue);
      return child ? [{ subIssue, child: await withChildren(child, lookUp) }] : [];
    }),
  );
  const started = found.flat();
  const attempts = await Promise.all(ownAttempts(lead).map((each) => lookUp(each.id, each)));
  const children = [
    ...started.map(({ child }) => child),
    ...attempts.flatMap((each) => each ?? []),
  ];
  const status = { ...lead, children };

  // A child that a person has just answered is moving before its lead has heard so.
  const moved = started.some(
    ({ subIssue, child }) =>
      subIssue.state === 'waiting' && (child.state === 'running' || hasEnded(child)),
  );
  const asks = treeOf(status).some(({ gates, state }) => gates.length > 0 || state === 'paused');
  return lead.state === 'waiting' && (moved || !asks) ? { ...status, state: 'running' } : status;
}
