// An agent's program, from its start to its end. This keeps the promises of `Agent.turn` about
// processes and cancellation.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.js';
import { lines } from '../../domain/text.js';
import { endAndDrain } from '../../processes/run-command.js';
import type { TurnContext, TurnEnd } from '../agent.js';
import { otherError } from './failures.js';
import { explainDenials } from '../../domain/sandbox/denial.js';
import type { Confined, Openings } from '../../processes/confine.js';

/** How long a program gets after its answer to save the conversation and exit by itself. */
export const GRACE_MS = 2000;
const STDERR_CHARS = 2000;

interface Launch {
  /** What the program is called in a message. Default: the command's first word. */
  name?: string;
  command: [string, ...string[]];
  cwd: string;
  /** What it needs besides, when it is confined. */
  openings?: Openings;
}

type Context = Pick<TurnContext, 'supervisor' | 'env' | 'signal' | 'confine'> &
  Partial<Pick<TurnContext, 'emit'>>;
export type AgentProcess = ReturnType<typeof startProcess>;

export function startProcess(launch: Launch, { supervisor, env, signal }: Context) {
  const [program, ...args] = launch.command;
  const { name = program, cwd } = launch;
  const process = supervisor.spawn(program, args, { cwd, env, signal });
  const stop = () => void process.end();
  // A descendant may be holding the pipes of a program that has died.
  void process.exited.then(stop);
  let stderr = '';
  process.child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text.slice(-STDERR_CHARS)).slice(-STDERR_CHARS);
  });
  return {
    ...process,
    stopAfter: (milliseconds: number) => void setTimeout(stop, milliseconds).unref(),
    /** Why it gave no result. Call it once it has ended and its pipes are read. */
    async failure(detail?: string): Promise<TurnEnd> {
      signal.throwIfAborted();
      const { code, error } = await process.exited;
      const how =
        code === null ? `was ended by ${process.child.signalCode}` : `exited with code ${code}`;
      const said = stderr.trim() && ` The end of its stderr:\n${stderr.trim()}`;
      const exit = error
        ? `Could not start ${name}: ${error.message}`
        : `${name} ${how} before it gave a result.${said}`;
      return otherError(lines(exit, detail));
    },
  };
}

/** Starts the program for `use`. If it cannot be started, that is how the turn ends. */
export async function withProcess(
  launch: Launch,
  context: Context,
  use: (process: AgentProcess) => Promise<TurnEnd>,
): Promise<TurnEnd> {
  context.signal.throwIfAborted();
  const { command, cwd, openings, name = command[0] } = launch;
  let process: AgentProcess;
  let confined: Confined | undefined;
  try {
    confined = await context.confine?.({ command, cwd, env: context.env }, openings);
    context.signal.throwIfAborted();
    const { env, ...started } = confined ?? { command, cwd, env: context.env };
    process = startProcess({ ...started, name }, { ...context, env });
  } catch (error) {
    confined?.close();
    context.signal.throwIfAborted();
    return otherError(`Could not start ${name}: ${messageOf(error)}`);
  }
  return confined ? reportingDenials(confined, process, context, use) : use(process);
}

async function reportingDenials(
  confined: Confined,
  process: AgentProcess,
  { emit }: Context,
  use: (process: AgentProcess) => Promise<TurnEnd>,
): Promise<TurnEnd> {
  process.child.stderr.on('data', (text: string) => confined.watch(text));
  try {
    const end = await use(process);
    if (end.type === 'error') confined.watch(`\n${end.message}\n`);
    const denied = explainDenials(confined.denials());
    if (denied) emit?.({ type: 'text', text: denied });
    return end.type === 'error' ? { ...end, message: lines(denied, end.message) } : end;
  } finally {
    confined.close();
  }
}

/** For a program that takes requests on stdin until that closes. `talk` rejects if the connection breaks. */
export function talkOverStdio(
  launch: Launch,
  context: Context & Pick<TurnContext, 'onResult'>,
  talk: (child: ChildProcessWithoutNullStreams) => Promise<TurnEnd>,
): Promise<TurnEnd> {
  return withProcess(launch, context, async (process) => {
    const gone = process.exited.then(() => endAndDrain(process));
    let end: TurnEnd | undefined;
    let broken: string | undefined;
    try {
      end = await Promise.race([talk(process.child), gone.then(() => undefined)]).catch(
        (error: unknown) => void (broken = messageOf(error)),
      );
      // What an agent says while it is being ended is not finished work.
      if (context.signal.aborted) end = undefined;
      if (end?.type === 'result') context.onResult(end.output);
      process.child.stdin.end();
      await Promise.race([process.exited, sleep(GRACE_MS, undefined, { ref: false })]);
    } finally {
      await endAndDrain(process);
    }
    return end ?? process.failure(broken);
  });
}
