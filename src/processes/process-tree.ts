// A process and everything it starts. Descendants leave their parent (nohup), their group (setsid)
// or their environment (env -i), so a tree is recognised by any of the three.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessTable, START_SLACK_SECONDS, systemTable } from './table.js';

/** Set for every process that Quintet starts in a checkout. Its value names the tree. */
export const TREE_VARIABLE = 'QUINTET_PROCESS';

export interface ProcessTree {
  token: string;
  /** Seconds after boot at which its first process started. */
  started: number;
  /** The first process, which leads a process group. */
  leader?: number;
}

const GRACE_MS = 1000;
const GIVE_UP_MS = 10_000;
const POLL_MS = 20;

function members(tree: ProcessTree, known: number[], table: ProcessTable): number[] {
  const young = table.list().filter((row) => row.started >= tree.started - START_SLACK_SECONDS);
  const marked = table.carrying(
    young.map((row) => row.pid),
    `${TREE_VARIABLE}=${tree.token}`,
  );
  const found = new Set([...known, ...marked]);
  for (let size = -1; size !== found.size;) {
    size = found.size;
    for (const row of young) if (found.has(row.parent) || found.has(row.group)) found.add(row.pid);
  }
  return young.map((row) => row.pid).filter((pid) => found.has(pid));
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended since the table was read, or became another user's (sudo).
  }
}

/** Asks every member to end, kills those that do not, and returns when none is left. */
export async function endProcessTree(tree: ProcessTree, table = systemTable): Promise<void> {
  const began = performance.now();
  const waited = () => performance.now() - began;
  let left = members(tree, tree.leader === undefined ? [] : [tree.leader], table);
  for (const pid of left) send(pid, 'SIGTERM');
  while (left.length > 0 && waited() < GIVE_UP_MS) {
    await sleep(POLL_MS);
    left = members(tree, tree.leader === undefined ? left : [tree.leader, ...left], table);
    if (waited() > GRACE_MS) for (const pid of left) send(pid, 'SIGKILL');
  }
}
