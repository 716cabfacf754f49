// Gives the terminal to the implementer's program, or to a shell, in a run's work checkout.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import type { RunStatus, Takeover } from '../../client/index.js';
import { messageOf, QuintetError, withHint } from '../../domain/errors.js';
import { whyEnded, hasEnded, isHeld } from '../../domain/run/status.js';
import { lines, printable } from '../../domain/text.js';
import { command, EXIT, type Json, withClient } from '../define.js';
import { colour, interactive, report, say, warn } from '../terminal.js';

type Options = Json & { shell?: boolean };

/** Gives its exit code, or null if it was killed. */
async function runIn(
  { dir, env }: Pick<Takeover, 'dir' | 'env'>,
  [program, ...args]: [string, ...string[]],
  json = false,
) {
  const stdout = json ? process.stderr : process.stdout;
  const child = spawn(program, args, { cwd: dir, env, stdio: ['inherit', stdout, 'inherit'] });
  // A shell ignores SIGTERM.
  const hangUp = () => child.kill('SIGHUP');
  process.on('SIGTERM', hangUp);
  try {
    const [code] = (await once(child, 'exit')) as [number | null];
    // A program may exit in good order when its terminal has gone.
    return child.killed || (interactive && !isatty(0)) ? null : code;
  } finally {
    process.off('SIGTERM', hangUp);
  }
}

async function work(takeover: Takeover, { shell, json }: Options): Promise<boolean> {
  const { dir, env, commandEnv = env, why } = takeover;
  say(printable(`You have ${dir}. Your edits are kept, and judged like the rest. Do not commit.`));
  if (takeover.command && interactive && !shell) {
    say("This is the implementer's conversation. Exit it to hand back.");
    const code = await runIn({ dir, env: commandEnv }, takeover.command, json);
    if (!code) return code === 0;
    warn(`It ended with exit code ${code}.`);
  } else if (why && !shell) say(printable(why));

  say('This is a shell. Exit it to hand back.');
  const program = env.SHELL || '/bin/sh';
  // Its exit code is only that of the last command.
  const code = await runIn(takeover, [program], json).catch((error: unknown) => {
    throw new QuintetError(
      `Cannot start your shell, so the run stays paused (${messageOf(error)}).`,
      'Mend SHELL.',
    );
  });
  return code !== null;
}

function handedBackView(status: RunStatus): string {
  const { id, gates } = status;
  if (hasEnded(status)) return withHint(...whyEnded(status));
  if (isHeld(status)) {
    return `The run stays paused, with your edits. Go on with: ${colour.cyan(`quintet resume ${id}`)}`;
  }
  return lines(
    `Handed back. Follow it with: ${colour.cyan(`quintet watch ${id}`)}`,
    gates[0] && `It still waits for you at ${gates[0].id}.`,
  );
}

export function addTakeoverCommand(program: Command): void {
  command(program, 'takeover <id>', 'pause a run, and work with its agent yourself')
    .option('--shell', 'open a shell in the work checkout instead')
    .action(
      withClient(async (quintet, id: string, options: Options) => {
        // Once the person has the checkout, Ctrl-C is their program's to answer.
        const leave = new AbortController();
        const onInterrupt = () => leave.abort();
        process.on('SIGINT', onInterrupt);
        try {
          const status = await quintet.takeOver(id, (takeover) => work(takeover, options), {
            signal: leave.signal,
            onWaiting: ({ stage }) =>
              say(`Waiting for what is under way, at ${stage}. Ctrl-C lets the run go on.`),
          });
          if (isHeld(status)) process.exitCode = EXIT.waiting;
          await report(options, status, handedBackView);
        } catch (error) {
          if (error !== leave.signal.reason) throw error;
          process.exitCode = EXIT.interrupted;
          await report(
            options,
            await quintet.status(id),
            () => '\nNot taken over. The run is as it was.',
          );
        } finally {
          process.off('SIGINT', onInterrupt);
        }
      }),
    );
}
