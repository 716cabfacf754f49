// Quintet's policy, as far as Claude Code's and Codex's own sandboxes need the same of it.
import { isOnLoopback } from '../../sandbox/network/reach.js';
import type { TurnContext } from '../agent.js';

export const NO_FOLDERS = { write: [], read: [], hide: [] };

/** A name of the loopback would open every port of it, so those are given as ports. */
export function otherHosts({ network }: Pick<TurnContext, 'network'>): string[] {
  return (network?.hosts ?? []).filter((entry) => !isOnLoopback(entry));
}
