// What turns have cost, and the sums that `quintet cost` shows.
import type { Role } from '../run/turns/role.js';
import type { RoleConfig } from '../run/spec.js';
import { addUsage, NO_USAGE, type Usage } from '../run/turns/usage.js';

export interface SpentTurn extends Usage {
  /** When it ended. */
  at: string;
  role: Role;
  agent: string;
  /** Null when the agent chose. */
  model: string | null;
}

/** One execution's own turns: none of its sub-issues', and none from before it was resumed. */
export interface Spending {
  turns: SpentTurn[];
  /** How many have begun, and have not told their usage. */
  unfinished: number;
}

export const SPENDING_MEMO = 'spending';

export function modelOf({ model, escalateTo }: RoleConfig, escalated: boolean): string | null {
  return (escalated ? escalateTo : null) ?? model;
}

/** Undefined for a turn that failed before it used anything, as when a usage limit is waited out. */
export function spentTurn(
  outcome: { role: Role; usage: Usage; failure?: unknown },
  config: RoleConfig,
  { at, escalated }: { at: string; escalated: boolean },
): SpentTurn | undefined {
  const { role, usage, failure } = outcome;
  if (failure && !usage.inputTokens && !usage.outputTokens && !usage.costUsd) return undefined;
  return { at, role, agent: config.agent.name, model: modelOf(config, escalated), ...usage };
}

export interface CostTotal extends Usage {
  turns: number;
  /** Those whose agent reported no price. `costUsd` lacks them. */
  unpricedTurns: number;
}

export interface CostReport extends CostTotal {
  since: string | null;
  /** Turns that are under way, or were cut short. No sum has them. */
  unfinishedTurns: number;
  /** False when `costUsd` lacks some turn. */
  complete: boolean;
  /** By the local date, the earliest first. The others have the dearest first. */
  byDay: Record<string, CostTotal>;
  byRepository: Record<string, CostTotal>;
  byRole: Partial<Record<Role, CostTotal>>;
  byModel: Record<string, CostTotal>;
}

export type RepoTurn = SpentTurn & { repo: string };

function totalOf(turns: RepoTurn[]): CostTotal {
  const { costUsd, ...tokens } = turns.reduce(addUsage, NO_USAGE);
  return {
    // Binary fractions add up to such as 0.30000000000000004.
    costUsd: costUsd === null ? null : Number(costUsd.toFixed(8)),
    ...tokens,
    turns: turns.length,
    unpricedTurns: turns.filter((turn) => turn.costUsd === null).length,
  };
}

function totalsBy(turns: RepoTurn[], keyOf: (turn: RepoTurn) => string): [string, CostTotal][] {
  const groups = new Map<string, RepoTurn[]>();
  for (const turn of turns) {
    const key = keyOf(turn);
    (groups.get(key) ?? groups.set(key, []).get(key))?.push(turn);
  }
  return [...groups].map(([key, group]) => [key, totalOf(group)]);
}

function localDay({ at }: SpentTurn): string {
  const time = new Date(at);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function costReport(
  all: RepoTurn[],
  { since, unfinishedTurns }: Pick<CostReport, 'since' | 'unfinishedTurns'>,
): CostReport {
  const turns = all.filter(({ at }) => at >= (since ?? ''));
  const costliestFirst = (keyOf: (turn: RepoTurn) => string) =>
    Object.fromEntries(
      totalsBy(turns, keyOf).sort(
        ([, a], [, b]) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.inputTokens - a.inputTokens,
      ),
    );
  const total = totalOf(turns);
  return {
    ...total,
    // Null would say that it is unknown.
    costUsd: turns.length === 0 ? 0 : total.costUsd,
    since,
    unfinishedTurns,
    complete: total.unpricedTurns + unfinishedTurns === 0,
    byDay: Object.fromEntries(totalsBy(turns, localDay).sort(([a], [b]) => a.localeCompare(b))),
    byRepository: costliestFirst(({ repo }) => repo),
    byRole: costliestFirst(({ role }) => role),
    byModel: costliestFirst(({ agent, model }) => model ?? `${agent} (default)`),
  };
}
