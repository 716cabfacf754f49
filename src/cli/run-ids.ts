// Lets every command whose first argument is `id` take the start of a run's id, or no id.
import type { Command } from 'commander';
import type { Quintet, RunUse } from '../client/index.js';
import { InputError } from '../domain/errors.js';
import { withClient } from './define.js';
import { colour, sanitized, say } from './terminal.js';

/** A command that is not here is for an unfinished run. */
const USES: Record<string, RunUse | undefined> = {
  ...Object.fromEntries(
    ['status', 'show', 'diff', 'logs', 'wait', 'watch'].map((name) => [name, 'read']),
  ),
  approve: 'plan',
  revise: 'plan',
  reject: 'plan',
  answer: 'gate',
  clear: 'condition',
  cancel: 'cancel',
  resume: 'resume',
  close: 'close',
  'follow-up': 'followUp',
  take: 'take',
  sync: 'land',
  land: 'land',
};

/** Memory's entries and intakes have ids too, and their commands lie deeper. */
export const takesRunId = (command: Command) =>
  command.registeredArguments[0]?.name() === 'id' && !command.parent?.parent;

async function resolve(quintet: Quintet, command: Command, given?: string): Promise<string> {
  const id = await quintet.resolve(given, USES[command.name()]);
  if (id !== given) {
    const { description } = sanitized(await quintet.status(id));
    say(`Taking ${colour.bold(id)} (${description})`);
  }
  return id;
}

/** With one argument too few, it is either the id that was left out or the last one. */
async function requireNoId(quintet: Quintet, command: Command, words: string[]): Promise<void> {
  const [, ...others] = command.registeredArguments;
  const [first = ''] = words;
  // One word alone may be an id with a typo in it.
  const isOneWord = words.length === 1 && !/\s/.test(first.trim());
  const isShort = words.length < others.length;
  if (!isShort && !isOneWord && !(await quintet.startsAnId(first))) return;
  const usage = `quintet ${command.name()} ID ${others.map((it) => it.name().toUpperCase()).join(' ')}`;
  const missing = others[Math.max(words.length - 1, 0)]?.name();
  const why = isShort ? '' : ` "${first}" could be a run's id, so give both.`;
  throw new InputError(`missing required argument '${missing}'.${why}`, `The usage: ${usage}`);
}

/** Ids begin with a task's words, so `tell add tests` may be a message that lacks its quotes. */
async function requireIdThenText(quintet: Quintet, command: Command): Promise<void> {
  const [first = '', text = '', ...more] = command.args;
  if (more.length > 0 || !/^[a-z]+$/i.test(first) || !/^\S+$/.test(text)) return;
  const id = await quintet.resolve(first);
  if (id === first) return;
  throw new InputError(
    `"${first} ${text}" could be one text, or a text for ${id}.`,
    'Put it in quotes, or give the whole id.',
  );
}

const resolveArguments = withClient(async (quintet, command: Command) => {
  const [id, ...others] = command.registeredArguments;
  const words = command.args;
  if (id?.variadic) {
    const ids = [];
    for (const given of words.length > 0 ? words : [undefined]) {
      ids.push(await resolve(quintet, command, given));
    }
    command.processedArgs = [ids];
  } else if (words.length > others.length) {
    await requireIdThenText(quintet, command);
    command.processedArgs[0] = await resolve(quintet, command, words[0]);
  } else {
    if (others.length > 0) await requireNoId(quintet, command, words);
    command.processedArgs = [await resolve(quintet, command), ...words];
  }
});

export function acceptShortIds(program: Command): void {
  for (const command of program.commands.filter(takesRunId)) {
    command.registeredArguments[0]?.argOptional();
    command.hook('preAction', () => resolveArguments(command));
  }
  // Commander fills arguments from the left, and would miss the last. The help still requires them.
  program.hook('preSubcommand', (_program, command) => {
    if (!takesRunId(command)) return;
    command.usage(command.usage());
    for (const argument of command.registeredArguments) argument.argOptional();
  });
}
