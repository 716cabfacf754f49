// How a command that has failed ends: the problem, a hint, and an exit code.
import { type Command, CommanderError } from 'commander';
import { type Explanation, InputError, messageOf } from '../domain/errors.js';
import { explainError } from '../domain/render/explain-error.js';
import { printable } from '../domain/text.js';
import { EXIT } from './define.js';
import { colour, json, say, write } from './terminal.js';

/** Commander's error, with the command that it is about. */
class UsageError extends CommanderError {
  constructor(
    error: CommanderError,
    readonly command: Command,
  ) {
    super(error.exitCode, error.code, error.message);
  }
}

/** Has commander throw, and leave the printing to `reportFailure`. Call it once all is added. */
export function throwUsageErrors(command: Command): void {
  command.configureOutput({ outputError() {} }).exitOverride((error) => {
    throw new UsageError(error, command);
  });
  command.commands.forEach(throwUsageErrors);
}

const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

function usageHint({ code, command }: UsageError): string {
  const name = nameOf(command);
  if (code === 'commander.unknownCommand') {
    const isTask = !command.parent && /\s/.test(command.args[0] ?? '');
    return isTask ? 'To start a run: quintet run "TASK"' : `\`${name} --help\` lists the commands.`;
  }
  const takesText = command.registeredArguments.some((each) => /^(task|text)$/.test(each.name()));
  const quotes =
    code === 'commander.excessArguments' && takesText ? 'Put the text in quotes. ' : '';
  return `${quotes}\`${name} --help\` shows the usage.`;
}

const explained = (error: unknown): Explanation =>
  error instanceof UsageError
    ? [error.message.replace(/^error: /, ''), usageHint(error)]
    : explainError(error);

export async function reportFailure(error: unknown, options: { json: boolean }): Promise<void> {
  const isUsage = error instanceof UsageError;
  if (isUsage && error.exitCode === 0) return;
  process.exitCode = isUsage || error instanceof InputError ? EXIT.badInput : EXIT.failed;
  const [problem, hint] = explained(error);
  if (process.env.QUINTET_DEBUG && error instanceof Error) say(printable(error.stack ?? ''));
  // With no command, commander has printed the help.
  if (!(isUsage && error.code === 'commander.help')) {
    say(
      `${colour.red('error:')} ${printable(problem)}\n${colour.cyan('hint:')} ${printable(hint)}`,
    );
  }
  if (options.json) await write(`${json({ error: messageOf(error), hint })}\n`);
}
