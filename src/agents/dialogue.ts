// The life of an agent's program that is talked to over its stdin and stdout.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/errors.js';
import { endAndDrain } from '../processes/run-command.js';
import type { Supervised } from '../processes/supervisor.js';
import type { TurnContext, TurnEnd } from './agent.js';
import { watchExit } from './exit.js';
import { otherError } from './failures.js';

/** How long a program gets after its stdin closes to save the conversation and exit by itself. */
const GRACE_MS = 2000;

export interface Dialogue {
  /** What the program is called in a message. */
  name: string;
  command: [string, ...string[]];
  cwd: string;
  /** Rejects when the connection breaks. */
  talk: (child: ChildProcessWithoutNullStreams) => Promise<TurnEnd>;
}

/** Keeps the promises of `Agent.turn` about processes, cancellation and `onResult`. */
export async function holdDialogue(
  { name, command: [program, ...args], cwd, talk }: Dialogue,
  context: Pick<TurnContext, 'supervisor' | 'env' | 'signal' | 'onResult'>,
): Promise<TurnEnd> {
  const { supervisor, env, signal, onResult } = context;
  signal.throwIfAborted();
  let process: Supervised;
  try {
    process = supervisor.spawn(program, args, { cwd, env });
  } catch (error) {
    return otherError(`Could not start ${name}: ${messageOf(error)}`);
  }
  const explainExit = watchExit(name, process);
  const stop = () => void process.end();
  // A descendant may be holding the pipes of a program that has died.
  const gone = process.exited.then(() => endAndDrain(process));

  let end: TurnEnd | undefined;
  let broken = '';
  signal.addEventListener('abort', stop);
  try {
    end = await Promise.race([talk(process.child), gone.then(() => undefined)]).catch(
      (error: unknown) => void (broken = `\n${messageOf(error)}`),
    );
    // What an agent says while it is being ended is not finished work.
    if (signal.aborted) end = undefined;
    if (end?.type === 'result') onResult(end.output);
    process.child.stdin.end();
    await Promise.race([process.exited, sleep(GRACE_MS, undefined, { ref: false })]);
  } finally {
    signal.removeEventListener('abort', stop);
    await endAndDrain(process);
  }

  if (end) return end;
  signal.throwIfAborted();
  return otherError((await explainExit()) + broken);
}
