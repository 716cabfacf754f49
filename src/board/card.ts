// As much of a run as the list of runs shows.
import type { RunStatus } from '../client/index.js';
import { deliveryWord } from '../domain/render/delivery-words.js';
import { verdictWord } from '../domain/render/verify-words.js';
import { treeOf } from '../domain/run/status.js';

export type Card = ReturnType<typeof cardOf>;

export function cardOf(status: RunStatus) {
  const { id, description, repo, state, stage, round, template, usage, subIssues } = status;
  const { startedAt, endedAt, waitingUntil, pausing, verifies } = status;
  const done = subIssues.filter((each) => each.state === 'integrated' || each.state === 'done');
  return {
    id,
    description,
    repo,
    state,
    pausing,
    follows: status.follows,
    stage,
    round,
    template,
    usage,
    startedAt,
    endedAt,
    waitingUntil,
    /** How many gates are open in its whole tree. */
    asks: treeOf(status).flatMap(({ gates }) => gates).length,
    verified: status.result?.verified ?? null,
    verifies: verifies && { review: verifies.review && null, verdict: verdictWord(status) },
    /** Such as `behind` or `landed`. */
    delivery: deliveryWord(status),
    grade: status.proof?.grade ?? null,
    doubts: status.proof?.doubts.length ?? 0,
    subIssues: subIssues.length > 0 ? { done: done.length, all: subIssues.length } : null,
  };
}
