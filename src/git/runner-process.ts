// The small process that starts git on a worker's behalf. It ends when the worker does.
import { execute, type GitCall } from './execute.js';

process.on('message', ({ id, call }: { id: number; call: GitCall }) => {
  void execute(call).then((result) => process.send?.({ id, result }, () => {}));
});
// Ctrl-C reaches the whole group, and the worker still needs git while it stops.
process.on('SIGINT', () => {});
