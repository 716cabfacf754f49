// What `--help` shows under which heading, in which order, and with which examples.
import { type Command, Help } from 'commander';

type Groups = Record<string, string[]>;

const COMMAND_GROUPS: Groups = {
  'Get started:': ['demo', 'init', 'doctor'],
  'Make a change:': ['run', 'follow-up', 'take', 'sync', 'land', 'intake'],
  'Check a change, or ask a question:': ['verify', 'review', 'research', 'debug', 'team'],
  'See what runs are doing:': ['board', 'list', 'status', 'watch', 'wait', 'show', 'diff', 'logs'],
  'Answer a run that waits for you:': ['inbox', 'approve', 'revise', 'reject', 'answer', 'clear'],
  'Steer a run:': ['tell', 'pause', 'resume', 'takeover', 'cancel', 'memory'],
  'Measure and clean up:': ['cost', 'eval', 'disk', 'close', 'gc'],
  'Set up this machine:': ['up', 'down', 'worker', 'mcp', 'completion'],
};

/** For `run`, and for the team commands, which take its options. */
const RUN_OPTION_GROUPS: Groups = {
  'The task:': ['file', 'attach', 'issue', 'pr'],
  'The panel:': ['researchers', 'reviewers', 'debuggers', 'focus', 'verify', 'out', 'delegate'],
  'Where it starts:': ['repo', 'base', 'dirty', 'checkpoints'],
  'How it works:': [
    'quick',
    'plan',
    'attempts',
    'attempt-agents',
    'sequential',
    'agent',
    'model-profile',
    'config',
  ],
  'When it asks you:': ['yes', 'require-proof', 'stop-if', 'budget', 'budget-tokens'],
  'Large tasks:': ['split', 'graph', 'devs', 'plan-approval', 'confirm-close'],
  'Pull requests:': ['allow', 'watch', 'add-to-pr'],
  'For scripts:': ['detach', 'id', 'json'],
};

const EXAMPLES: Record<string, [command: string, purpose: string][]> = {
  quintet: [
    ['demo', 'see a whole run, with no API key'],
    ['run "Reject empty passwords"', 'take a task to a commit'],
    ['land', 'put that commit on your branch'],
    ['verify my-branch', 'check a change that you made'],
  ],
  run: [
    ['run "Reject empty passwords"', 'show you a plan first'],
    ['run --quick "Fix the typo in --help"', 'skip the plan'],
    ['run --issue 42 --allow push,pr', 'end in a pull request'],
  ],
  verify: [
    ['verify', 'your uncommitted changes'],
    ['verify my-branch --base main', 'a branch'],
    ['verify --pr 42 --require proved', 'a pull request, in CI'],
  ],
  eval: [
    ['eval --tasks 10 --budget 40', 'one turn against the team'],
    ['eval --arm quick --arm team:model=NAME', 'two more arms'],
  ],
  review: [['review main..my-branch --focus security', 'a range of commits']],
  'follow-up': [['follow-up ID "Rename the option to --limit"', 'add a commit']],
  approve: [['approve ID --answer q1=yes', "answer the plan's question too"]],
  answer: [['answer ID GATE retry', '`quintet inbox` shows gates and their choices']],
};

const ABOUT_IDS =
  "An id is a run's id, or the start of it. Leave it out when only one run fits.\n" +
  "For a command's options: quintet COMMAND --help";

const OTHER_HEADING = 'Help:';

const headingOf = (groups: Groups, name: string) =>
  Object.keys(groups).find((heading) => groups[heading]?.includes(name));

/** Commander would keep the order of definition. What is in no group comes last. */
function inOrderOf(groups: Groups): Partial<Help> {
  const names = Object.values(groups).flat();
  const place = (item: { name(): string }) => names.indexOf(item.name()) + 1 || names.length + 1;
  return {
    groupItems(_all, visible, headingFor) {
      const sorted = visible.toSorted((a, b) => place(a) - place(b));
      return new Help().groupItems(sorted, sorted, headingFor);
    },
  };
}

function addExamples(command: Command): void {
  const examples = EXAMPLES[command.name()];
  if (!examples) return;
  const width = Math.max(...examples.map(([words]) => words.length));
  const rows = examples.map(([words, purpose]) => `  quintet ${words.padEnd(width)}  # ${purpose}`);
  command.addHelpText('after', `\nExamples:\n${rows.join('\n')}`);
}

function groupRunOptions(command: Command): void {
  for (const option of command.options) {
    const heading = headingOf(RUN_OPTION_GROUPS, option.name());
    if (heading) option.helpGroup(heading);
  }
  command.optionsGroup(OTHER_HEADING).helpOption(true).configureHelp(inOrderOf(RUN_OPTION_GROUPS));
}

/** Call it once every command has been added. */
export function arrangeHelp(program: Command): void {
  for (const command of program.commands) {
    const heading = headingOf(COMMAND_GROUPS, command.name());
    if (heading) command.helpGroup(heading);
    if (command.options.some(({ long }) => long === '--graph')) groupRunOptions(command);
    addExamples(command);
  }
  program.commandsGroup(OTHER_HEADING).helpCommand('help [command]', "show a command's options");
  program.configureHelp({
    ...inOrderOf(COMMAND_GROUPS),
    // Nearly every command has options, and the word would push the descriptions to the right.
    subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', ''),
  });
  addExamples(program);
  program.addHelpText('after', `\n${ABOUT_IDS}`);
}
