// What to say about an agent's program that ended without a result.
import type { Supervised } from '../processes/supervisor.js';

const STDERR_CHARS = 2000;

/** Watches a process from its start. Call the result once it has ended and its pipes are read. */
export function watchExit(program: string, process: Supervised): () => Promise<string> {
  let stderr = '';
  process.child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text.slice(-STDERR_CHARS)).slice(-STDERR_CHARS);
  });

  return async () => {
    const { code, error } = await process.exited;
    if (error) return `Could not start ${program}: ${error.message}`;
    const how =
      code === null ? `was ended by ${process.child.signalCode}` : `exited with code ${code}`;
    const said = stderr.trim() && ` The end of its stderr:\n${stderr.trim()}`;
    return `${program} ${how} before it gave a result.${said}`;
  };
}
