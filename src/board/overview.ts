// Every run as a card, and every open gate: all that the page's first views need.
import type { RunStatus } from '../client/index.js';
import { treeOf } from '../domain/status.js';
import type { Card, Question } from './protocol.js';

export function cardOf(status: RunStatus): Card {
  const { id, description, repo, state, stage, round, template, usage, subIssues } = status;
  const { startedAt, endedAt, waitingUntil } = status;
  const done = subIssues.filter((each) => each.state === 'integrated' || each.state === 'done');
  return {
    id,
    description,
    repo,
    state,
    stage,
    round,
    template,
    usage,
    startedAt,
    endedAt,
    waitingUntil,
    asks: questionsIn([status]).length,
    verified: status.result?.verified ?? null,
    subIssues: subIssues.length > 0 ? { done: done.length, all: subIssues.length } : null,
  };
}

/** Those of the oldest run first, so that a new gate does not push the others about. */
export function questionsIn(runs: RunStatus[]): Question[] {
  return runs
    .toReversed()
    .flatMap(treeOf)
    .flatMap(({ id, description, repo, gates }) =>
      gates.map((gate) => ({ run: { id, description, repo }, gate })),
    );
}
