import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult } from '../domain/verdicts/check.js';
import type { Environment } from '../domain/environment.js';
import { plainTextStream } from './plain-text.js';
import type { Supervised, Supervisor } from './supervisor.js';
import { type Confine, type Launch, opened, type Openings } from './confine.js';
import { NoSandboxError } from '../domain/sandbox/errors.js';

/** What a command of a run needs from its surroundings. */
export interface CommandContext {
  supervisor: Supervisor;
  env: Environment;
  signal: AbortSignal;
  /** Absent when the command runs with all the user's rights. */
  confine?: Confine;
  /** Receives all output as it arrives, without colour, in chunks that need not be lines. */
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => void;
}

export interface Invocation {
  /** A line for `sh`, or a program and its arguments. */
  command: string | [string, ...string[]];
  cwd: string;
  timeoutMs: number;
  /** For its stdin. */
  input?: string;
}

const TAIL_CHARS = 8000;
const COMMAND_NOT_FOUND = 127;
const DRAIN_MS = 1000;
const SANDBOX_TRIES = 3;
const OF_A_SANDBOX = /^(bwrap|sandbox-exec): /;

/** Ends a process with its descendants, then waits for the output that is still in its pipes. */
export async function endAndDrain(process: Supervised): Promise<void> {
  await process.end();
  const pipes = [process.child.stdout, process.child.stderr];
  // Bounded, because a process that escaped its process tree could hold the pipes for ever.
  await Promise.race([
    Promise.allSettled(pipes.map((pipe) => finished(pipe))),
    sleep(DRAIN_MS, undefined, { ref: false }),
  ]);
  for (const pipe of pipes) pipe.destroy();
}

/** The same context, with more opened to its commands. */
export function opening(context: CommandContext, more: Openings): CommandContext {
  const { confine } = context;
  return { ...context, confine: confine && opened(confine, more) };
}

/** Runs a command to its end, in bounded memory, and leaves none of its descendants. */
export async function runCommand(
  { command, cwd, ...limits }: Invocation,
  context: CommandContext,
): Promise<CommandResult> {
  const { env, confine, onOutput } = context;
  const words: Launch['command'] =
    typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  const launch = { command: words, cwd, env };
  if (!confine) return runToEnd(launch, limits, context);

  for (let tries = 1; ; tries++) {
    const confined = await confine(launch);
    try {
      const result = await runToEnd(confined, limits, {
        ...context,
        onOutput(text, stream) {
          confined.watch(text);
          onOutput?.(text, stream);
        },
      });
      const denials = confined.denials();
      const neverRan =
        result.exitCode && !confined.hasStarted() && OF_A_SANDBOX.test(result.output);
      if (!neverRan) return denials.length > 0 ? { ...result, denials } : result;
      // A file that it was to hide may have just gone.
      if (tries === SANDBOX_TRIES) {
        throw new NoSandboxError(`The sandbox does not start: ${result.output.trim()}`);
      }
    } finally {
      confined.close();
    }
  }
}

async function runToEnd(
  { command: [file, ...args], cwd, env }: Launch,
  { timeoutMs, input }: Pick<Invocation, 'timeoutMs' | 'input'>,
  { supervisor, signal, onOutput }: CommandContext,
): Promise<CommandResult> {
  signal.throwIfAborted();
  const process = supervisor.spawn(file, args, { cwd, env, signal });
  process.child.stdin.end(input);

  let tail = '';
  const flushes = (['stdout', 'stderr'] as const).map((stream) => {
    const plain = plainTextStream();
    const take = (text: string) => {
      tail = (tail + text.slice(-TAIL_CHARS)).slice(-TAIL_CHARS);
      if (text) onOutput?.(text, stream);
    };
    process.child[stream].setEncoding('utf8').on('data', (text: string) => take(plain.push(text)));
    return () => take(plain.end());
  });

  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    void process.end();
  }, timeoutMs);
  const exit = await process.exited;
  clearTimeout(timer);
  await endAndDrain(process);
  for (const flush of flushes) flush();
  signal.throwIfAborted();

  return {
    exitCode: exit.error ? COMMAND_NOT_FOUND : timedOut ? null : exit.code,
    timedOut,
    output: exit.error ? `Could not start ${file} in ${cwd}: ${exit.error.message}` : tail,
  };
}
