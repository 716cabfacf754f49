import { type Role, ROLES } from './role.js';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null until an agent reports a cost. */
  costUsd: number | null;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costUsd: null };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: a.costUsd === null && b.costUsd === null ? null : (a.costUsd ?? 0) + (b.costUsd ?? 0),
  };
}

export type UsageByRole = Partial<Record<Role, Usage>>;

interface Spent {
  usage: UsageByRole;
  team: { members: { usage: UsageByRole }[] } | null;
  attempts?: { all: { usage: UsageByRole }[]; inherited?: true };
}

/** Of the run and all its sub-issues or attempts. */
export function usageByRole({ usage, team, attempts }: Spent): UsageByRole {
  const children = team?.members ?? (attempts?.inherited ? [] : attempts?.all) ?? [];
  const all = [usage, ...children.map((child) => child.usage)];
  return Object.fromEntries(
    ROLES.flatMap((role) => {
      const parts = all.flatMap((each) => each[role] ?? []);
      return parts.length > 0 ? [[role, parts.reduce(addUsage, NO_USAGE)]] : [];
    }),
  );
}

export function totalUsage(state: Spent): Usage {
  return Object.values(usageByRole(state)).reduce(addUsage, NO_USAGE);
}
