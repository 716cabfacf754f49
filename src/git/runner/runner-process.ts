// The small process that starts git on a worker's behalf. It ends when the worker does, and takes
// along whatever git is still doing: a filter or a clone can hang for ever.
import os from 'node:os';
import { endProcessTree, type ProcessTree, TREE_VARIABLE } from '../../processes/process-tree.js';
import { execute, type GitCall } from './execute.js';

const running = new Map<number, ProcessTree>();

async function run(id: number, call: GitCall): Promise<void> {
  const tree = { token: `git-${process.pid}-${id}`, started: os.uptime() };
  if (!call.finishes) running.set(id, tree);
  const result = await execute({ ...call, env: { ...call.env, [TREE_VARIABLE]: tree.token } });
  running.delete(id);
  process.send?.({ id, result }, () => {});
}

// A message with no call ends the call with that id.
process.on('message', ({ id, call }: { id: number; call?: GitCall }) => {
  const tree = running.get(id);
  if (call) void run(id, call);
  else if (tree) void endProcessTree(tree);
});
process.on('disconnect', () => {
  for (const tree of running.values()) void endProcessTree(tree);
});
// Ctrl-C and service managers signal the whole group, and the worker needs git while it drains.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
