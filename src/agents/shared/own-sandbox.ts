// The parts of Quintet's policy that Claude Code's and Codex's own sandboxes both need.
import { isOnLoopback } from '../../sandbox/network/reach.js';
import type { TurnContext } from '../agent.js';

export const NO_FOLDERS = { write: [], read: [], hide: [] };

/**
 * The allowed hosts, except the loopback. Naming that would open all its ports, so they are listed
 * one by one.
 */
export function otherHosts({ network }: Pick<TurnContext, 'network'>): string[] {
  return (network?.hosts ?? []).filter((entry) => !isOnLoopback(entry));
}
