// Each execution of a run publishes its own turns in its memo, so one search finds every turn once.
import { requireAge } from '../../domain/upkeep/age.js';
import {
  type CostReport,
  costReport,
  type RepoTurn,
  type Spending,
  SPENDING_MEMO,
} from '../../domain/upkeep/cost.js';
import type { RunStatus } from '../../domain/run/status.js';
import type { Backend } from '../backend.js';
import { executionsOf } from '../reading/status.js';
import { decode, timeOf } from '../transport/transport.js';
import { spendingInHistories } from './in-history.js';

export async function costOf(backend: Backend, options: { since?: string }): Promise<CostReport> {
  const since =
    options.since === undefined
      ? null
      : new Date(Date.now() - requireAge('--since', options.since)).toISOString();
  const executions = (await executionsOf(backend)).flatMap((info) => {
    const status = decode<RunStatus>(info.memo?.fields?.status);
    const isEarlier = since && info.closeTime && timeOf(info.closeTime) < since;
    const spending = decode<Spending>(info.memo?.fields?.[SPENDING_MEMO]);
    return status && !isEarlier ? { info, status, spending } : [];
  });
  const unpublished = executions.filter(({ spending }) => !spending).map(({ info }) => info);
  const read = await spendingInHistories(backend, unpublished);

  const turns: RepoTurn[] = [];
  const unfinished = new Map<string, number>();
  for (const { info, status, spending } of executions) {
    const own = spending?.turns ?? read.get(info.execution.runId) ?? [];
    turns.push(...own.map((turn) => ({ ...turn, repo: status.repo })));
    // The latest is listed first. It has finished what the ones before it had begun.
    if (!unfinished.has(status.id)) unfinished.set(status.id, spending?.unfinished ?? 0);
  }
  const unfinishedTurns = [...unfinished.values()].reduce((sum, count) => sum + count, 0);
  return costReport(turns, { since, unfinishedTurns });
}
