import type { Command } from 'commander';
import type { IntakeRequest, IntakeStatus } from '../../client/index.js';
import { duration, lines, paragraphs } from '../../domain/text.js';
import { allowOption, command, dollars, reporting } from '../define.js';
import { colour } from '../terminal.js';
import { fields } from '../views/parts.js';

function intakeView({ id, label, github, limit, everyMs, next, last }: IntakeStatus): string {
  return lines(
    colour.bold(id),
    fields({
      Takes: `issues of ${github.owner}/${github.repo} labelled "${label}", ${limit} at a time`,
      Looks: `every ${duration(everyMs)}${next ? `, next at ${next}` : ''}`,
      'Last look': last && `${last.at}; started ${last.started.join(', ') || 'nothing'}`,
      Problems: last?.problems.join('\n'),
    }),
  );
}

const listView = (all: IntakeStatus[]) =>
  paragraphs(...all.map(intakeView)) ||
  'There is none. Make one with: quintet intake --label LABEL';

export function addIntakeCommands(program: Command): void {
  const intake = program
    .command('intake')
    .description('start a run for each issue with a label')
    .addHelpText(
      'after',
      '\nFor example: quintet intake --label quintet\nIts options: quintet intake add --help',
    );

  intake
    .command('add', { isDefault: true })
    .description('make the schedule, or replace it (the default)')
    .requiredOption('--label <label>', 'the label that asks for a run')
    .option('--limit <count>', 'how many of its runs may be unfinished (default: 3)', Number)
    .option('--every <duration>', 'how often to look (default: 5m)')
    .option('--repo <dir>', 'a folder in the repository (default: this one), or a git URL')
    .option('--checkpoints <remote>', 'for a URL: push checkpoints to origin, or to this git URL')
    .option('--base <ref>', 'where each run starts (default: the current branch)')
    .option('--config <file>', 'the configuration (default: quintet.yaml at the root)')
    .option('--agent <name>', 'the agent for every role that names none')
    .option('--budget <usd>', 'have each run ask before spending more than this', dollars)
    .addOption(allowOption())
    .option('--watch', "see each run's pull request through")
    .option('--json', 'print JSON, and nothing else, on stdout')
    .action(
      reporting(
        async (quintet, request: IntakeRequest) => (await quintet.intakes()).add(request),
        intakeView,
      ),
    );

  command(intake, 'list', 'the schedules, each with its last look').action(
    reporting(async (quintet) => (await quintet.intakes()).list(), listView),
  );

  command(
    intake,
    'remove <id>',
    'remove a schedule, by its id or its label; its runs go on',
  ).action(
    reporting(
      async (quintet, id: string) => (await quintet.intakes()).remove(id),
      (gone) => `Removed ${gone.id}.`,
    ),
  );
}
