// As much of a run as the list of runs shows.
import type { RunStatus } from '../client/index.js';
import { deliveryWord } from '../domain/render/delivery-words.js';
import { verdictWord } from '../domain/render/verify-words.js';
import { treeOf } from '../domain/run/status.js';
import { resolvedText } from '../domain/eval/words.js';

export type Card = ReturnType<typeof cardOf>;

const count = (state: string, among: { state: string }[]) =>
  among.filter((each) => each.state === state).length;

export function cardOf(status: RunStatus) {
  const { id, description, repo, state, stage, round, template, usage, subIssues } = status;
  const { startedAt, endedAt, waitingUntil, pausing, verifies } = status;
  const done = subIssues.filter((each) => each.state === 'integrated' || each.state === 'done');
  const below = treeOf(status).flatMap((run) => run.subIssues);
  return {
    id,
    description,
    repo,
    state,
    pausing,
    follows: status.follows,
    first: status.first,
    stage,
    round,
    template,
    usage,
    startedAt,
    endedAt,
    waitingUntil,
    /** How many gates are open in its whole tree. */
    asks: treeOf(status).flatMap(({ gates }) => gates).length,
    /** How many sub-issues, at any depth, are paused, were dropped, or are blocked by one that was. */
    paused: count('paused', treeOf(status).slice(1)),
    dropped: count('dropped', below),
    blocked: count('blocked', below),
    /** What has landed is the rebased commit, for which the checks may not vouch. */
    verified: status.result && status.result.verified && status.delivery?.verified !== false,
    verifies: verifies && { review: verifies.review && null, verdict: verdictWord(status) },
    /** For an eval, how many tasks each arm has resolved. */
    resolved: status.eval && resolvedText(status.eval),
    /** Such as `behind` or `landed`. */
    delivery: deliveryWord(status),
    grade: status.proof?.grade ?? null,
    doubts: status.proof?.doubts.length ?? 0,
    subIssues: subIssues.length > 0 ? { done: done.length, all: subIssues.length } : null,
  };
}
