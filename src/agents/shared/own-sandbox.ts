// Quintet's policy, as far as Claude Code's and Codex's own sandboxes need the same of it.
import { existsSync } from 'node:fs';
import { isOnLoopback } from '../../sandbox/network/reach.js';
import { type Rule, ruleFor, rulesOf } from '../../sandbox/policy.js';
import type { TurnContext } from '../agent.js';

export const NO_FOLDERS = { write: [], read: [], hide: [] };

/** Only rules that change something, for paths that exist: both make a stand-in for any other. */
export function fileRules({ folders = NO_FOLDERS }: Pick<TurnContext, 'folders'>): Rule[] {
  const kept: Rule[] = [];
  for (const rule of rulesOf(folders)) {
    if (existsSync(rule.path) && ruleFor(kept, rule.path).access !== rule.access) kept.push(rule);
  }
  return kept;
}

/** A name of the loopback would open every port of it, so those are given as ports. */
export function otherHosts({ network }: Pick<TurnContext, 'network'>): string[] {
  return (network?.hosts ?? []).filter((entry) => !isOnLoopback(entry));
}
