// The part of a run's state that is written to the forge. It is kept small, because it is an
// activity's input each time that it changes.
import type { Gate } from '../gates/gate.js';
import type { Delivered, IssueRef } from './forge.js';
import { ticketOf } from './tickets.js';
import type { Plan, Review } from '../handoffs/handoffs.js';
import type { RunSpec } from '../run/spec.js';
import type { RunState } from '../run/state.js';
import type { RunStatus } from '../run/status.js';
import type { SubIssueStatus } from '../team/team.js';

const LISTED_PARTS = 50;

export interface Digest
  extends
    Pick<RunStatus, 'id' | 'state' | 'stage' | 'round' | 'description' | 'branch' | 'commit'>,
    Pick<RunStatus, 'stopConditions' | 'verification' | 'proof' | 'result' | 'error'>,
    Pick<Delivered, 'pushedTo' | 'pullRequest' | 'differences'> {
  gates: Gate[];
  plan: (Omit<Plan, 'subIssues'> & { revision: number; approval: RunState['approval'] }) | null;
  review: Pick<Review, 'verdict' | 'summary' | 'checklist'> | null;
  parts: (Pick<SubIssueStatus, 'key' | 'title' | 'state' | 'report'> & { issue?: IssueRef })[];
  /** How many sub-issues `parts` leaves out. */
  moreParts: number;
}

export function digestOf({ github }: RunSpec, run: RunState, status: RunStatus): Digest {
  const { id, state, stage, round, description, branch, commit, gates } = status;
  const { stopConditions, verification, result, error } = status;
  const { pushedTo = null, pullRequest = null, differences = [] } = run.github ?? {};
  const { subIssues = [], ...plan } = run.plan ?? {};
  const parts = subIssues.slice(0, LISTED_PARTS).map(({ key, title }) => {
    const member = run.team?.members.find((each) => each.key === key);
    const issue = github && ticketOf(github, run.github, key)?.issue;
    return { key, title, state: member?.state ?? 'pending', report: member?.report, issue };
  });
  const review = result && run.current.review;
  return {
    id,
    state,
    stage,
    round,
    description,
    branch,
    commit,
    gates,
    stopConditions,
    result,
    error,
    pushedTo,
    pullRequest,
    differences,
    verification: result && verification,
    proof: result && status.proof,
    plan: run.plan && { ...(plan as Plan), revision: run.planRevision, approval: run.approval },
    review: review
      ? { verdict: review.verdict, summary: review.summary, checklist: review.checklist }
      : null,
    parts,
    moreParts: subIssues.length - parts.length,
  };
}
