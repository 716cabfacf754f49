// What may come next on a command line, from the commands' own definitions.
import type { Command, Option } from 'commander';
import { takesRunId } from '../run-ids.js';

export interface Candidate {
  word: string;
  description?: string;
}

/** Some things only the shell or the client knows. `prefix` goes before each of them. */
export type Expected = { prefix: string } & (
  { candidates: Candidate[] } | { lookUp: 'files' | 'runs' }
);

const defaultOf = (command: Command) =>
  command.commands.find(
    (each) => each.name() === (command as { _defaultCommandName?: string })._defaultCommandName,
  );

const optionsOf = (command: Command) => {
  const target = defaultOf(command) ?? command;
  return target.createHelp().visibleOptions(target);
};

function valuesOf(option: Option | undefined, prefix: string): Expected {
  if (option && /[<[](file|dir|path)/.test(option.flags)) return { prefix, lookUp: 'files' };
  return { prefix, candidates: (option?.argChoices ?? []).map((word) => ({ word })) };
}

/** `before` are the words between the program's name and `current`, which is being typed. */
export function expectedAfter(program: Command, before: string[], current: string): Expected {
  let command = program;
  let position = 0;
  let awaited: Option | undefined;
  let onlyArguments = false;
  const optionNamed = (flag: string) =>
    optionsOf(command).find(({ long, short }) => flag === long || flag === short);

  for (const word of before) {
    const below = position === 0 && command.commands.find((each) => each.name() === word);
    // Bash makes three words of `--state=done`.
    if (awaited) awaited = word === '=' ? awaited : undefined;
    else if (word === '--') onlyArguments = true;
    else if (word.startsWith('-') && !onlyArguments) {
      awaited = optionNamed(word)?.required ? optionNamed(word) : undefined;
    } else if (below) command = below;
    else if (word !== 'help' || command.commands.length === 0) position += 1;
  }

  if (awaited) return valuesOf(awaited, '');
  if (current.startsWith('-') && !onlyArguments) {
    const [, flag] = /^(--[^=]+)=/.exec(current) ?? [];
    if (flag) return valuesOf(optionNamed(flag), `${flag}=`);
    const candidates = optionsOf(command).flatMap(({ long, description }) =>
      long ? { word: long, description } : [],
    );
    return { prefix: '', candidates };
  }
  if (command.commands.length > 0) {
    const below = position === 0 ? command.createHelp().visibleCommands(command) : [];
    const candidates = below.map((each) => ({
      word: each.name(),
      description: each.description(),
    }));
    return { prefix: '', candidates };
  }
  const all = command.registeredArguments;
  const argument = all[position] ?? all.find(({ variadic }) => variadic);
  if (takesRunId(command) && argument === all[0]) return { prefix: '', lookUp: 'runs' };
  return { prefix: '', candidates: (argument?.argChoices ?? []).map((word) => ({ word })) };
}
