// What to say about an agent's program that ended without a result.
import type { Supervised } from '../processes/supervisor.js';
import type { TurnEnd } from './agent.js';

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

export function otherError(message: string): TurnEnd {
  return { type: 'error', kind: 'other', message };
}

export function lostConversation(id: string): TurnEnd {
  return { type: 'error', kind: 'conversation_lost', message: `No conversation is named ${id}.` };
}

export function isUuid(id: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);
}
