import { type Command, type CommandOptions, Option } from 'commander';
import { Quintet } from '../client/index.js';
import { colour, sanitized, report, say } from './terminal.js';

export const EXIT = { ok: 0, failed: 1, badInput: 2, waiting: 3, interrupted: 130 } as const;

export interface Json {
  json?: boolean;
}

/** A sub-command that reports, and so takes `--json`. */
export function command(
  parent: Command,
  usage: string,
  description: string,
  options?: CommandOptions,
): Command {
  return parent
    .command(usage, options)
    .description(description)
    .option('--json', 'print JSON, and nothing else, on stdout');
}

/** Gives a command's action a client, and closes it after. */
export function withClient<Args extends unknown[]>(
  action: (quintet: Quintet, ...args: Args) => Promise<void>,
) {
  return async (...args: Args): Promise<void> => {
    const quintet = new Quintet({ onProgress: (text) => say(colour.dim(sanitized(text))) });
    try {
      await action(quintet, ...args);
    } finally {
      await quintet.disconnect();
    }
  };
}

/** An action that prints what `get` gives. Commander passes the options last but one. */
export function reporting<Args extends unknown[], T>(
  get: (quintet: Quintet, ...args: Args) => Promise<T>,
  view: (value: T) => string,
) {
  return withClient(async (quintet, ...args: Args) =>
    report(args.at(-2) as Json, await get(quintet, ...args), view),
  );
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export const dollars = (text: string) => Number(text.replace(/^\$/, ''));

export function allowOption(): Option {
  const description =
    'what may be written to the forge: comment,issues,push,pr,merge (default: none)';
  return new Option('--allow <list>', description).argParser((text, earlier?: string[]) => [
    ...(earlier ?? []),
    ...text.split(/[,\s]+/).filter((name) => name && name !== 'none'),
  ]);
}
